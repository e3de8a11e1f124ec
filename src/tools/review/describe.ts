// What a tool does, and what one call of it would do, in words for the person who approves it.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { messageOf } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import type { Tool, ToolContext } from '../../core/tool.ts';
import { statIfPresent } from '../../system/files.ts';
import { decodeText } from '../../system/text-file.ts';
import { editedBytes, readTextBytes } from '../builtin/files.ts';
import { writablePath } from '../builtin/paths.ts';

const DIFF_TIMEOUT_MS = 1000;
const MAX_DIFFED_BYTES = 1024 ** 2;

export interface Effect {
  /** One sentence. */
  summary: string;
  /** For a file, as it is now. */
  diff?: string;
}

/** Nothing for a tool that is not bound. */
export function wayToRun({ name, library }: Tool): string | undefined {
  const { command, http, mcp, module } = library?.definition ?? {};
  const way = mcp
    ? `${mcp.tool ?? name} of ${'url' in mcp ? mcp.url : [mcp.command, ...(mcp.args ?? [])].join(' ')}`
    : http
      ? `${http.method ?? ''} ${http.url}`.trim()
      : (command?.join(' ') ?? module);
  return way && createRedactor()(way);
}

async function fileEffect(tool: string, args: JsonObject, context: ToolContext): Promise<Effect> {
  const name = String(args.path);
  const file = writablePath(name, context);
  const size = statIfPresent(file)?.size;
  const verb = tool === 'edit_file' ? 'changes' : size === undefined ? 'creates' : 'replaces';
  const summary = `It ${verb} the file ${name}.`;
  if ((size ?? 0) > MAX_DIFFED_BYTES) return { summary };
  const bytes = size === undefined ? Buffer.alloc(0) : await readTextBytes(file, name).catch(() => undefined);
  if (!bytes) return { summary };
  const after = tool === 'edit_file' ? decodeText(editedBytes(bytes, args).bytes) : String(args.content);
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  return {
    summary,
    diff: createTwoFilesPatch(name, name, decodeText(bytes), after, undefined, undefined, options),
  };
}

/** `tool` is absent for one that an MCP server offers, since only that server can describe it. */
export async function effectOf(
  name: string,
  tool: Tool | undefined,
  args: JsonObject,
  context: ToolContext,
): Promise<Effect> {
  if (!tool)
    return { summary: `It calls ${name} on an MCP server, which does not say that the tool only reads.` };
  const way = wayToRun(tool);
  if (way) {
    const { http, mcp } = tool.library?.definition ?? {};
    const verb = http ? 'sends the request' : mcp ? 'calls' : 'runs';
    return { summary: `${tool.description.replace(/\.?\s*$/, '.')} It ${verb} \`${way}\`.` };
  }
  if (name === 'shell')
    return { summary: 'It runs this command in a shell, with all the rights of this server.' };
  if (name !== 'write_file' && name !== 'edit_file') return { summary: tool.description };
  return fileEffect(name, args, context).catch((error: unknown) => ({
    summary: `It would write to ${String(args.path)}, and fail: ${messageOf(error)}`,
  }));
}
