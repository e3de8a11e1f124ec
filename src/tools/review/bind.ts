// Gives a tool a way to run, from what its reviewer typed.
import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../core/errors.ts';
import { isObject, tryParseJson, type JsonSchema } from '../../core/json.ts';
import { byNearness } from '../../core/suggest.ts';
import type { HttpCall, ToolDefinition } from '../../core/tool.ts';
import type { Workspace } from '../../core/workspace.ts';
import type { Changes } from '../library/text.ts';
import { listOf } from '../sources/openapi-schema.ts';
import type { Candidate } from '../sources/source.ts';
import {
  forLibrary,
  parseHeaders,
  parseVariables,
  refuseSecrets,
  splitCommandLine,
} from '../sources/typed.ts';
import { parametersOf } from '../calling/template.ts';
import type { LibraryTool } from './flagged.ts';

export interface Binding {
  command?: string;
  http?: string;
  mcp?: string;
  module?: string;
  method?: string;
  body?: string;
  header?: string[];
  env?: string[];
}

/** Picks the tool to bind to, among those of an MCP server. */
export type ChooseTool = (candidates: Candidate[]) => Promise<string>;

/** A new way to run replaces the old one, and has not been reviewed. */
const UNBOUND: Changes = {
  command: undefined,
  http: undefined,
  mcp: undefined,
  module: undefined,
  env: undefined,
  read_only: undefined,
};

const ADDED = { type: 'string' };

function placeholdersIn(settings: unknown): string[] {
  return Array.from(
    JSON.stringify(settings).matchAll(/(?<!\$)\{([A-Za-z_][\w-]*)\}/g),
    ([, name = '']) => name,
  );
}

/** What a binding that was never approved has added, and its correction names differently, was a slip. */
function slipsOf({ ready, parameters, library: { definition } }: LibraryTool, named: string[]): string[] {
  if (ready || named.length === 0) return [];
  const declared = parametersOf(parameters);
  return placeholdersIn([definition.command, definition.http]).filter(
    (name) => !named.includes(name) && isDeepStrictEqual(declared[name], ADDED),
  );
}

/** A placeholder that the tool does not declare becomes a required text. */
function withPlaceholders(tool: LibraryTool, settings: unknown): { parameters?: JsonSchema } {
  const { parameters } = tool;
  const declared = parametersOf(parameters);
  const named = [...new Set(placeholdersIn(settings))];
  const added = named.filter((name) => !Object.hasOwn(declared, name));
  const slips = slipsOf(tool, named);
  if (added.length + slips.length === 0) return {};
  const kept = Object.entries(declared).filter(([name]) => !slips.includes(name));
  return {
    parameters: {
      ...parameters,
      type: 'object',
      properties: Object.fromEntries([...kept, ...added.map((name) => [name, { ...ADDED }])]),
      required: [...listOf(parameters.required).filter((name) => !slips.includes(String(name))), ...added],
    },
  };
}

/** Parameters that the user gave no place go into the query, or into the body when the method has one. */
function httpCallOf(tool: LibraryTool, typed: string, binding: Binding): HttpCall {
  const [, leading, url = ''] = /^\s*(?:([A-Za-z]+)\s+)?(.*?)\s*$/s.exec(typed) ?? [];
  if (!/^(https?:\/\/|\$\{)/i.test(url)) {
    throw new MusterError('usage', `"${url}" is not an http:// or https:// URL.`, {
      hint: 'Write it as: POST https://example.com/orders/{id}',
    });
  }
  const method = (binding.method ?? leading ?? (binding.body ? 'POST' : 'GET')).toUpperCase();
  const json = tryParseJson(binding.body ?? '');
  const call = {
    method,
    url,
    headers: parseHeaders(binding.header),
    body: isObject(json) ? json : binding.body,
  };
  const placed = placeholdersIn(call);
  const rest = Object.keys(parametersOf(tool.parameters)).filter((name) => !placed.includes(name));
  if (rest.length === 0 || binding.body) return call;
  const fields = Object.fromEntries(rest.map((name) => [name, `{${name}}`]));
  return { ...call, [['GET', 'HEAD', 'DELETE'].includes(method) ? 'query' : 'body']: fields };
}

async function serverTool(candidates: Candidate[], choose: ChooseTool): Promise<ToolDefinition> {
  const names = candidates.map(({ name }) => name);
  const chosen = names.length > 0 ? await choose(candidates) : '';
  const definition = candidates.find(({ name }) => name === chosen)?.definition;
  if (definition) return definition;
  throw new MusterError('usage', `The server has no tool ${chosen}`.trimEnd().concat('.'), {
    hint: `Choose one with --tool. The nearest that it has: ${byNearness(chosen, names).slice(0, 10).join(', ') || 'none'}.`,
  });
}

export async function bindingChanges(
  tool: LibraryTool,
  binding: Binding,
  { workspace, signal, choose }: { workspace: Workspace; signal: AbortSignal; choose: ChooseTool },
): Promise<Changes> {
  const library = tool.library.file;
  const unbound = { ...UNBOUND, status: 'needs_review' } as const;
  if (binding.mcp !== undefined) {
    const { toolsOfServer } = await import('../sources/server.ts');
    const { candidates } = await toolsOfServer(binding.mcp, workspace, { ...binding, library, signal });
    const { mcp, parameters, read_only } = await serverTool(candidates, choose);
    return { ...unbound, mcp, parameters, read_only };
  }
  const located = (word: string): string => forLibrary(word, workspace, library);
  const settings = {
    command: binding.command === undefined ? undefined : splitCommandLine(binding.command).map(located),
    http: binding.http === undefined ? undefined : httpCallOf(tool, binding.http, binding),
    module: binding.module && located(binding.module),
    env: parseVariables(binding.env),
  };
  refuseSecrets(settings);
  return { ...unbound, ...withPlaceholders(tool, settings), ...settings };
}
