// Tools that can run, in place of one that cannot.
import { dirname } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { spoken } from '../../core/names.ts';
import { suggest } from '../../core/suggest.ts';
import type { Tool } from '../../core/tool.ts';
import type { Workspace } from '../../core/workspace.ts';
import type { Changes } from '../library/text.ts';
import { keyWords } from '../search/twins.ts';
import { searchTools } from '../search/search.ts';
import { forLibrary } from '../sources/typed.ts';
import type { ToolIndex } from '../library/tool-index.ts';
import type { LibraryTool, ToolUsage } from './flagged.ts';

const SUGGESTIONS = 3;
/** An imported list may flag thousands, and those that agents use come first. */
const MAX_SUGGESTED = 30;

const runnable = (tools: Tool[]): Tool[] => tools.filter(({ ready, structural }) => ready && !structural);

/** Best first. A tool that shares one word at most, such as "send", is for something else. */
async function standInsFor(flagged: Tool, tools: Tool[], workspace: Workspace): Promise<Tool[]> {
  const textOf = ({ name, description }: Tool): string => `${spoken(name)} ${description}`;
  // "Looks an order up" has nothing in common with "reads up to five pages".
  const wanted = keyWords(textOf(flagged).replace(/\b(up|down|out|off)\b/gi, ''));
  const [act] = keyWords(spoken(flagged.name));
  // The act of `refund_order` is the thing of `createRefund`.
  const isActItsThing = (tool: Tool): boolean =>
    [...keyWords(spoken(tool.name))].slice(1).includes(act ?? '');
  const near = runnable(tools).filter(
    (tool) =>
      isActItsThing(tool) || [...keyWords(textOf(tool))].filter((word) => wanted.has(word)).length > 1,
  );
  return (await searchTools(workspace, near, textOf(flagged), { limit: SUGGESTIONS })).map(
    ({ tool }) => tool,
  );
}

export async function suggestStandIns(
  usages: ToolUsage[],
  index: ToolIndex,
  workspace: Workspace,
): Promise<void> {
  for (const usage of usages.filter(({ tool }) => !tool.ready).slice(0, MAX_SUGGESTED))
    usage.standIns = await standInsFor(usage.tool, index.all(dirname(usage.tool.library.file)), workspace);
}

export function standInNamed(name: string, tools: Tool[]): Tool {
  const found = runnable(tools).find((tool) => tool.name === name);
  if (found) return found;
  const isKnown = tools.some((tool) => tool.name === name);
  const meant = suggest(
    name,
    runnable(tools).map((tool) => tool.name),
  );
  throw new MusterError('usage', isKnown ? `${name} cannot run either.` : `There is no tool ${name}.`, {
    hint: meant ? `Did you mean ${meant}?` : 'Choose one that is ready from `muster tools list`.',
  });
}

/** The other's way to run and its parameters. It was reviewed there, so it needs no second review. */
export function bindingLike(flagged: LibraryTool, other: LibraryTool, workspace: Workspace): Changes {
  const { command, http, mcp, module, env, parameters, read_only, timeout_seconds } =
    other.library.definition;
  const located = (word: string): string =>
    forLibrary(word, { ...workspace, cwd: dirname(other.library.file) }, flagged.library.file);
  const program = mcp && 'command' in mcp && { command: located(mcp.command), args: mcp.args?.map(located) };
  return {
    parameters,
    command: command?.map(located),
    http,
    mcp: mcp && { ...mcp, ...program, tool: mcp.tool ?? other.name },
    module: module && located(module),
    env,
    read_only,
    timeout_seconds,
    status: undefined,
  };
}
