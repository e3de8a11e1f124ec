import { resolve } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { isObject, mapTexts } from '../../core/json.ts';
import { expandVariables } from '../../core/variables.ts';
import type { Workspace } from '../../core/workspace.ts';
import { statIfPresent } from '../../system/files.ts';
import { httpFollow, readBody, safeUrl } from '../../system/http.ts';
import { decodeText } from '../../system/text-file.ts';
import { isSuccess, statusOf } from '../calling/response.ts';
import { MAX_DOCUMENT_BYTES, parseDocument, readDocument } from './document.ts';
import { toolsOfList } from './list.ts';
import { isUrl } from './openapi-refs.ts';
import { isOpenApi, toolsOfOpenApi } from './openapi.ts';
import type { ServerOptions } from './server.ts';
import type { ToolSource } from './source.ts';
import { parseHeaders, refuseSecrets } from './typed.ts';

export interface SourceOptions extends ServerOptions {
  /** Replaces the address that an OpenAPI document gives. */
  baseUrl?: string;
}

const DOCUMENT_NAME = /\.(json|ya?ml)$/i;
const ANSWER_SECONDS = 30;

function toolsOfDocument(
  document: unknown,
  origin: string,
  { baseUrl }: SourceOptions,
): ToolSource | undefined {
  if (isOpenApi(document)) return toolsOfOpenApi(document, origin, baseUrl);
  const items = isObject(document) ? document.tools : document;
  return Array.isArray(items) ? toolsOfList(items, origin) : undefined;
}

function notASource(origin: string, why = 'is neither an OpenAPI document nor a list of tools'): never {
  throw new MusterError('invalid_file', `${origin} ${why}.`, {
    hint: 'Give an OpenAPI document, a JSON list of { "name", "description" }, or the command line or URL of an MCP server.',
  });
}

/** `undefined` when the address serves no document, and may be an MCP server's. */
async function fetchSource(
  typed: string,
  { env }: Workspace,
  options: SourceOptions,
): Promise<ToolSource | undefined> {
  const { url, headers } = mapTexts({ url: typed, headers: parseHeaders(options.header) }, (text) =>
    expandVariables(text, env, '--from'),
  );
  const response = await httpFollow(url, {
    env,
    headers,
    signal: options.signal,
    idleSeconds: ANSWER_SECONDS,
  });
  const origin = safeUrl(url);
  const mustBeDocument = DOCUMENT_NAME.test(origin);
  if (!isSuccess(response) || /event-stream|html/.test(response.headers['content-type'] ?? '')) {
    response.destroy();
    return mustBeDocument ? notASource(origin, `gave no document (${statusOf(response)})`) : undefined;
  }
  const text = decodeText(await readBody(response, MAX_DOCUMENT_BYTES));
  if (mustBeDocument)
    return toolsOfDocument(parseDocument(text, origin), origin, options) ?? notASource(origin);
  // An MCP server may greet a browser with anything, even a list of its tools.
  const document = /openapi|swagger/.test(text) ? parseDocument(text, origin) : undefined;
  return isOpenApi(document) ? toolsOfOpenApi(document, origin, options.baseUrl) : undefined;
}

function readSource(typed: string, { cwd }: Workspace, options: SourceOptions): ToolSource | undefined {
  const file = resolve(cwd, typed);
  const stats = statIfPresent(file);
  if (!stats && DOCUMENT_NAME.test(typed) && !/\s/.test(typed)) notASource(typed, 'does not exist');
  if (!stats) return undefined;
  const isProgram = stats.isFile() && (/\.([cm]?js|exe|cmd|bat)$/i.test(typed) || (stats.mode & 0o100) !== 0);
  if (isProgram && !DOCUMENT_NAME.test(typed)) return undefined;
  return toolsOfDocument(readDocument(file), file, options) ?? notASource(typed);
}

/** The tools of a file, a URL or a command line, whichever it is. */
export async function openSource(
  typed: string,
  workspace: Workspace,
  options: SourceOptions,
): Promise<ToolSource> {
  refuseSecrets({ baseUrl: options.baseUrl });
  const source = isUrl(typed)
    ? await fetchSource(typed, workspace, options)
    : readSource(typed, workspace, options);
  return source ?? (await import('./server.ts')).toolsOfServer(typed, workspace, options);
}
