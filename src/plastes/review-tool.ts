// A whole review of one tool, as flags or a request describe it: bind, try, approve.
import { dirname } from 'node:path';
import { MusterError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Tool, ToolResult } from '../core/tool.ts';
import type { Workspace } from '../core/workspace.ts';
import { displayPath } from '../system/files.ts';
import { parametersOf } from '../tools/calling/template.ts';
import { removeTool } from '../tools/library/edit.ts';
import type { ToolIndex } from '../tools/library/tool-index.ts';
import { bindingChanges, type Binding } from '../tools/review/bind.ts';
import type { LibraryTool, ToolUsage } from '../tools/review/flagged.ts';
import { bindingLike, standInNamed } from '../tools/review/stand-in.ts';
import { approveTool, saveChanges, tryTool } from '../tools/review/steps.ts';
import { renameTool } from './edit/rename-tool.ts';

export interface Review extends Binding {
  /** Its name on the MCP server. */
  tool?: string;
  use?: string;
  readOnly?: boolean;
  /** Arguments to run it with, once and for real. */
  trial?: JsonObject;
  approve?: boolean;
}

/** Gives the tool as it then is, or nothing when a built-in one has taken its place. */
export async function useInstead(
  workspace: Workspace,
  { tool, usedBy, ruledIn }: ToolUsage,
  other: Tool,
): Promise<LibraryTool | undefined> {
  if (tool.ready) {
    throw new MusterError('usage', `${tool.name} can run already, and --use would replace how.`, {
      hint: `To do that, first set \`status: needs_review\` on it in ${displayPath(workspace.cwd, tool.library.file)}.`,
    });
  }
  if (ruledIn.length > 0) {
    const takes = Object.keys(parametersOf(other.parameters)).join(', ') || 'no arguments';
    const files = [...new Set(ruledIn)].map((file) => displayPath(workspace.cwd, file)).join(', ');
    workspace.reporter.warn(
      `${other.name} takes ${takes}. Check the \`deny\` rules in ${files}: one on any other argument denies every call.`,
    );
  }
  if (other.library)
    return saveChanges(tool, bindingLike(tool, { ...other, library: other.library }, workspace));
  const changed = await renameTool([...usedBy.map(({ file }) => file), ...ruledIn], tool.name, other.name);
  await removeTool(tool.library.file, tool.name);
  for (const file of changed) workspace.reporter.note(`Changed ${displayPath(workspace.cwd, file)}`);
  return undefined;
}

/** `tool` is absent when a built-in one has taken its place. A trial that fails keeps it from being approved. */
export async function reviewTool(
  { workspace, tools }: { workspace: Workspace; tools: ToolIndex },
  usage: ToolUsage,
  review: Review,
  signal: AbortSignal,
): Promise<{ tool?: LibraryTool; result?: ToolResult }> {
  const { use, readOnly, trial, approve } = review;
  const other =
    use === undefined ? undefined : standInNamed(use, tools.all(dirname(usage.tool.library.file)));
  let tool = other ? await useInstead(workspace, usage, other) : usage.tool;
  if (!tool) return {};
  if ((review.command ?? review.http ?? review.mcp ?? review.module) !== undefined) {
    const choose = async (): Promise<string> => review.tool ?? usage.tool.name;
    tool = await saveChanges(tool, await bindingChanges(tool, review, { workspace, signal, choose }));
  }
  if (readOnly !== undefined) tool = await saveChanges(tool, { read_only: readOnly || undefined });
  const result = trial && (await tryTool(tool, trial, workspace, signal));
  return { tool: approve && !result?.isError ? await approveTool(tool) : tool, result };
}
