// The review in a terminal. Each step is saved as it is taken, so leaving at any point loses nothing.
import { MusterError } from '../../core/errors.ts';
import { asText, tryParseJson, type JsonObject } from '../../core/json.ts';
import { byNearness } from '../../core/suggest.ts';
import { clip, plural } from '../../core/text.ts';
import { useInstead } from '../../plastes/review-tool.ts';
import { isBound } from '../../tools/library/tool-index.ts';
import { bindingChanges, type Binding, type ChooseTool } from '../../tools/review/bind.ts';
import type { LibraryTool, ToolUsage } from '../../tools/review/flagged.ts';
import { approveTool, saveChanges, tryTool } from '../../tools/review/steps.ts';
import { isUrl } from '../../tools/sources/openapi-refs.ts';
import { parametersOf } from '../../tools/calling/template.ts';
import { askChoice, askText, askYesNo } from '../ask.ts';
import type { Cli, Outcome } from '../command.ts';
import { formatError } from '../problems.ts';
import { log, styleFor } from '../terminal.ts';
import { describeUsage, usersOf } from './usage.ts';

type Step = (cli: Cli, tool: LibraryTool) => Promise<LibraryTool>;

const DONE = 'Done';
const LEAVE = 'Leave it for now';
const APPROVE = 'Approve it';
const SHOWN_CHARACTERS = 2000;

async function askConnection(isRemote: boolean, signal: AbortSignal): Promise<Binding> {
  const question = isRemote
    ? 'A header, such as Authorization: Bearer ${TOKEN} (Enter for no more)'
    : 'A variable that it needs, as NAME or NAME=value (Enter for no more)';
  const lines: string[] = [];
  for (let line; (line = (await askText(question, signal)).trim());) lines.push(line);
  return lines.length === 0 ? {} : { [isRemote ? 'header' : 'env']: lines };
}

function bindTo(way: 'command' | 'http' | 'mcp' | 'module', question: string): Step {
  return async ({ workspace, signal }, tool) => {
    const typed = (await askText(question, signal)).trim();
    if (!typed) return tool;
    const connection = way === 'module' ? {} : await askConnection(way === 'http' || isUrl(typed), signal);
    const choose: ChooseTool = (candidates) =>
      askChoice(
        'Which of its tools?',
        byNearness(
          tool.name,
          candidates.map(({ name }) => name),
        ),
        signal,
      );
    return saveChanges(
      tool,
      await bindingChanges(tool, { [way]: typed, ...connection }, { workspace, signal, choose }),
    );
  };
}

const tryIt: Step = async ({ workspace, signal }, tool) => {
  const args: JsonObject = {};
  for (const [name, { type = 'string' }] of Object.entries(parametersOf(tool.parameters))) {
    const typed = await askText(`${name} (${asText(type)})`, signal);
    if (typed) args[name] = [type].flat().includes('string') ? typed : (tryParseJson(typed) ?? typed);
  }
  const { text, isError } = await tryTool(tool, args, workspace, signal);
  const style = styleFor(process.stderr);
  log(
    `\n${isError ? style.red('It failed:') : style.green('It answered:')}\n${clip(text, SHOWN_CHARACTERS)}`,
  );
  return tool;
};

const approve: Step = async ({ signal }, tool) => {
  const readOnly = await askYesNo('Does it only read? If so, agents may call it without asking you.', signal);
  return approveTool(await saveChanges(tool, { read_only: readOnly || undefined }));
};

const BINDINGS: Record<string, Step> = {
  'Bind it to a command': bindTo('command', 'The command, such as: node ./lookup.js {id}'),
  'Bind it to an HTTP call': bindTo(
    'http',
    'The method and URL, such as: POST https://example.com/orders/{id}',
  ),
  'Bind it to an MCP tool': bindTo('mcp', "The server's command line or URL"),
  'Bind it to a JavaScript module': bindTo('module', "The module's file"),
};

/** Gives whether the tool was approved. */
async function reviewOne(cli: Cli, usage: ToolUsage): Promise<boolean> {
  for (;;) {
    log(`\n${describeUsage(usage, cli.workspace.cwd)}`);
    const steps: Record<string, Step> = isBound(usage.tool.library.definition)
      ? { 'Try it, for real': tryIt, [APPROVE]: approve, ...BINDINGS }
      : BINDINGS;
    const standIns = new Map(usage.standIns?.map((other) => [`Use ${other.name} for it`, other]));
    const choice = await askChoice(
      'What now?',
      [...Object.keys(steps), ...standIns.keys(), LEAVE],
      cli.signal,
    );
    const [step, other] = [steps[choice], standIns.get(choice)];
    if (choice === LEAVE) return false;
    try {
      if (other) await useInstead(cli.workspace, usage, other);
      if (step) usage.tool = await step(cli, usage.tool);
      if (other || choice === APPROVE) return true;
    } catch (error) {
      if (!(error instanceof MusterError) || error.code === 'cancelled') throw error;
      log(formatError(error));
    }
  }
}

export async function reviewInTerminal(cli: Cli, usages: ToolUsage[]): Promise<Outcome> {
  const open = [...usages];
  const pick = async (): Promise<ToolUsage | undefined> => {
    const labels = open.map((usage) => `${usage.tool.name} (used by ${usersOf(usage)})`);
    return open[
      labels.indexOf(
        await askChoice(
          `${plural(open.length, 'tool')} to review. Which one?`,
          [...labels, DONE],
          cli.signal,
        ),
      )
    ];
  };
  const approved: string[] = [];
  do {
    const usage = usages.length === 1 ? usages[0] : await pick();
    if (!usage) break;
    if (!(await reviewOne(cli, usage))) continue;
    approved.push(usage.tool.name);
    open.splice(open.indexOf(usage), 1);
  } while (usages.length > 1 && open.length > 0);
  return { text: approved.length > 0 ? `Approved ${approved.join(', ')}.` : 'Nothing was approved.' };
}
