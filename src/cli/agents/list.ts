import { listing } from '../columns.ts';
import { listAgents, type ListedAgent } from '../../resolver/names/list.ts';
import { oneLine } from '../../core/text.ts';
import { displayPath } from '../../system/files.ts';
import type { Cli, Outcome } from '../command.ts';
import { asInvoked } from '../terminal.ts';
import { cell } from './cells.ts';

function remarkOn({ description, problem, shadows }: ListedAgent, cwd: string): string {
  const remark = problem ? `BROKEN: ${asInvoked(oneLine(problem))}` : cell(description);
  return shadows ? `${remark} (shadows ${displayPath(cwd, shadows)})` : remark;
}

export async function list({ workspace }: Cli): Promise<Outcome> {
  const agents = await listAgents(workspace);
  const rows = agents.map((agent) => [
    agent.name,
    agent.version ?? '',
    agent.registry ? `${agent.source} (${agent.registry})` : agent.source,
    remarkOn(agent, workspace.cwd),
  ]);
  const hasWarning = (row: number): boolean => Boolean(agents[row - 1]?.problem ?? agents[row - 1]?.shadows);
  return { json: agents, text: listing([['NAME', 'VERSION', 'SOURCE', 'DESCRIPTION'], ...rows], hasWarning) };
}
