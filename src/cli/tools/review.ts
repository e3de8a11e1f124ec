import type { App } from '../../app/app.ts';
import { MusterError } from '../../core/errors.ts';
import { isObject, type JsonObject, parseExactJson } from '../../core/json.ts';
import { reviewTool, type Review } from '../../plastes/review-tool.ts';
import { toolUsage, usageNamed, type ToolUsage } from '../../tools/review/flagged.ts';
import { suggestStandIns } from '../../tools/review/stand-in.ts';
import type { Cli, Outcome } from '../command.ts';
import { asInvoked } from '../terminal.ts';
import { withApp } from '../with-app.ts';
import { describeUsage, usageJson, usersOf } from './usage.ts';

type ReviewOptions = Omit<Review, 'trial'> & { try?: string };

/** Each option that only makes sense beside one of some others. */
const NEEDS = {
  method: ['http'],
  body: ['http'],
  tool: ['mcp'],
  header: ['http', 'mcp'],
  env: ['command', 'mcp', 'module'],
};

function checkOptions(name: string | undefined, options: ReviewOptions): void {
  if (name === undefined && Object.keys(options).length > 0) {
    throw new MusterError('usage', 'Name the tool to review.', {
      hint: '`muster tools review` shows those that need it.',
    });
  }
  for (const [option, ways] of Object.entries(NEEDS)) {
    if (!(option in options) || ways.some((way) => way in options)) continue;
    throw new MusterError('usage', `--${option} has no effect alone.`, {
      hint: `Give it together with --${ways.join(' or --')}.`,
    });
  }
}

function parseArguments(json: string): JsonObject {
  const args = parseExactJson(json);
  if (isObject(args)) return args;
  throw new MusterError('usage', '--try takes a JSON object.', {
    hint: `Write it as --try '{"id":"7"}', or --try '{}'.`,
  });
}

async function reviewByFlags(cli: Cli, app: App, usage: ToolUsage, options: ReviewOptions): Promise<Outcome> {
  const { workspace, signal } = cli;
  const trial = options.try === undefined ? undefined : parseArguments(options.try);
  const { tool, result } = await reviewTool(app, usage, { ...options, trial }, signal);
  if (!tool) {
    const json = { name: usage.tool.name, replaced_by: options.use, used_by: usage.usedBy };
    return { json, text: `${options.use} has taken the place of ${usage.tool.name}, for ${usersOf(usage)}.` };
  }

  const reviewed = { ...usage, tool };
  const json = { ...usageJson(reviewed), result };
  const text = describeUsage(reviewed, workspace.cwd);
  if (!result?.isError) return { json, text: result ? `${text}\n\n${result.text}` : text };
  const hint = `Fix it and try again.${tool.ready ? '' : ' Until it is approved, no agent runs it.'}`;
  return {
    json,
    text,
    error: new MusterError('tool_failed', `${tool.name} failed: ${result.text}`, { hint }),
  };
}

function showFlagged(flagged: ToolUsage[], cwd: string): Outcome {
  const next = asInvoked(
    'Bind, try and approve them in a terminal, or by flags: `muster tools review --help`.\nFor more tools that may fit, add those of an API or a server: `muster tools add --from <source>`.',
  );
  const text =
    flagged.length === 0
      ? 'No tool needs review.'
      : [...flagged.map((usage) => describeUsage(usage, cwd)), next].join('\n\n');
  return { json: flagged.map(usageJson), text };
}

export async function review(cli: Cli, name: string | undefined, options: ReviewOptions): Promise<Outcome> {
  checkOptions(name, options);
  const { cwd } = cli.workspace;
  return withApp(cli, {}, async (app) => {
    const usages = await toolUsage(cli.workspace, app.tools);
    const named = name === undefined ? undefined : usageNamed(name, usages, cwd);
    const chosen = named ? [named] : usages.filter(({ tool }) => !tool.ready);

    await suggestStandIns(chosen, app.tools, cli.workspace);
    if (cli.interactive && !cli.json && Object.keys(options).length === 0 && chosen.length > 0) {
      return (await import('./review-dialogue.ts')).reviewInTerminal(cli, chosen);
    }
    return named ? reviewByFlags(cli, app, named, options) : showFlagged(chosen, cwd);
  });
}
