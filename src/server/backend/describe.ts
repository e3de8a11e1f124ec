import { inputsOf } from '../../core/inputs.ts';
import { mapTexts } from '../../core/json.ts';
import type { ServerParts } from './parts.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import { REDACTED } from '../../core/secrets/names.ts';
import { dirname, relative } from 'node:path';
import type { ListedAgent } from '../../resolver/names/list.ts';
import { readAgentFile } from '../../config/agent-file.ts';
import { withoutSecrets } from '../../config/secrets.ts';
import { agentToYaml } from '../../config/write.ts';
import type { When } from '../../core/agent-config.ts';
import { agentOf, type AgentId, type Plan, type PlannedAgent } from '../../core/plan.ts';
import type { AgentDetail, AgentSummary, AgentTree } from '../api-types.ts';
import { isInside, statIfPresent } from '../../system/files.ts';
import { readTextFile } from '../../system/text-file.ts';
import { MAX_AGENT_FILE_BYTES } from '../../config/limits.ts';

type Part = { name: string; when?: When } & ({ agent: AgentId } | { tool: string });

export async function summaryOf(agent: ListedAgent, redact: Redact): Promise<AgentSummary> {
  const { name, source, version, registry, installed, problem, path } = agent;
  const { config, format } = (problem ? undefined : await readAgentFile(path)) ?? {};
  return {
    name,
    description: config?.description ?? agent.description,
    kind: config && (config.kind ?? 'agent'),
    format: config && format,
    source,
    version,
    registry,
    installed,
    problem: problem && redact(problem),
  };
}

function partsOf(agent: PlannedAgent): Part[] {
  if (agent.kind === 'agent') return agent.subAgents;
  if (agent.kind === 'sequence') return agent.steps;
  return [
    ...agent.members,
    ...(agent.synthesiser ? [{ name: 'synthesiser', agent: agent.synthesiser }] : []),
  ];
}

function treeOf(plan: Plan, id: AgentId, seen: Set<AgentId>): AgentTree {
  const agent = agentOf(plan, id);
  const { name, description, kind, model } = agent;
  const parts = seen.has(id) ? [] : partsOf(agent);
  seen.add(id);
  const childOf = (part: Part): AgentTree => {
    if ('agent' in part) return { ...treeOf(plan, part.agent, seen), name: part.name, when: part.when };
    const about = agent.tools.find((tool) => tool.name === part.tool)?.description ?? '';
    return { name: part.name, description: about, kind: 'tool', tools: [], mcp_servers: [], children: [] };
  };
  return {
    name,
    description,
    kind,
    model: typeof model === 'object' ? [model.provider, model.name].filter(Boolean).join('/') : model,
    tools: agent.tools.map((tool) => ({ name: tool.name, read_only: tool.readOnly, ready: tool.ready })),
    mcp_servers: agent.kind === 'agent' ? Object.keys(agent.mcpServers) : [],
    children: parts.map(childOf),
  };
}

/** As it is written, unless it holds a secret or is in another format. Then it is written anew from what was read. */
async function shownText(path: string, redact: Redact): Promise<string | undefined> {
  const { config, format } = await readAgentFile(path);
  // In a file that cannot be read there is no telling what is a secret.
  if (!config) return undefined;
  const safe = agentToYaml(withoutSecrets(config, () => REDACTED));
  const isPlain = format === 'muster' && safe === agentToYaml(config);
  return redact(isPlain ? readTextFile(path, MAX_AGENT_FILE_BYTES) : safe);
}

/** It plans the files where they lie, so that looking at a bundled agent does not install it. */
export async function detailOf(parts: ServerParts, agent: ListedAgent, redact: Redact): Promise<AgentDetail> {
  const summary = await summaryOf(agent, redact);
  if (!statIfPresent(agent.path)?.isFile()) return { ...summary, files: [], examples: [] };
  const { file, plan, failure } = await parts.check(agent.path);
  const hide: Redact = plan ? (text) => redact(parts.history.safe(plan).redact(text)) : redact;
  const folder = dirname(file.file);
  const paths = new Set([file.file, ...Object.values(plan?.agents ?? {}).map((part) => part.file)]);
  const files: AgentDetail['files'] = [];
  for (const path of paths) {
    const text = isInside(folder, path) && (await shownText(path, hide));
    if (text) files.push({ name: relative(folder, path).replaceAll('\\', '/'), text });
  }
  return {
    ...summary,
    problem: summary.problem ?? (failure && redact(failure.message)),
    tree: plan && treeOf(plan, plan.root, new Set()),
    inputs: plan && mapTexts(inputsOf(plan), hide),
    files,
    examples: (file.config?.tests ?? []).flatMap(({ input }) => (input ? hide(input) : [])),
  };
}
