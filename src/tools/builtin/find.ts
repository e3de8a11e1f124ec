import { realpathSync, statSync, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, posix, sep } from 'node:path';
import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import { MusterError, systemCodeOf } from '../../core/errors.ts';
import { clip, compareText, plural } from '../../core/text.ts';
import type { ToolContext, ToolRunner } from '../../core/tool.ts';
import { decodeText } from '../../system/text-file.ts';
import { readTextBytes } from './files.ts';
import { mayRead, readablePath } from './paths.ts';

interface Found {
  path: string;
  /** From the folder where the walk began, with forward slashes. */
  name: string;
}

const MAX_FILES = 1000;
const MAX_MATCHES = 200;
const MAX_LINE_CHARACTERS = 300;
const SKIPPED_FOLDERS = new Set(['.git', 'node_modules']);
const MATCH_BATCH = 2000;
const MATCH_MS = 500;

const runWork = new Script('work()');
const sandbox = createContext();

/** The indexes of the texts that match. Only a script's time limit can interrupt a pattern that backtracks. */
function matching(texts: string[], test: (text: string) => boolean): number[] {
  const found: number[] = [];
  try {
    for (let start = 0; start < texts.length; start += MATCH_BATCH) {
      sandbox.work = () =>
        texts
          .slice(start, start + MATCH_BATCH)
          .forEach((text, index) => test(text) && found.push(start + index));
      runWork.runInContext(sandbox, { timeout: MATCH_MS });
    }
  } catch (error) {
    if ((error as { code?: string }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new MusterError('timed_out', 'The pattern takes too long to match. Use a simpler one.');
  }
  return found;
}

async function entriesOf(folder: string): Promise<Dirent[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.sort((a, b) => compareText(a.name, b.name));
}

/** A link counts only when it leads to a file that may be read. Links to folders could go round in a circle. */
function isReadableFile(entry: Dirent, path: string, context: ToolContext): boolean {
  if (!entry.isSymbolicLink()) return entry.isFile();
  try {
    return statSync(path).isFile() && mayRead(realpathSync.native(path), context);
  } catch {
    return false;
  }
}

async function* walk(
  folder: Found,
  test: (name: string) => boolean,
  context: ToolContext,
): AsyncGenerator<Found> {
  context.signal.throwIfAborted();
  const entries = await entriesOf(folder.path).catch((error: unknown) => {
    if (folder.name === '' || systemCodeOf(error) === undefined) throw error;
    return [];
  });
  const names = entries.map((entry) => posix.join(folder.name, entry.name));
  const wanted = new Set(matching(names, test));
  for (const [index, entry] of entries.entries()) {
    const found = { path: join(folder.path, entry.name), name: names[index] ?? '' };
    if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) yield* walk(found, test, context);
    else if (wanted.has(index) && isReadableFile(entry, found.path, context)) yield found;
  }
}

/** The files at or under a path, named so that the model can pass each name to another tool. */
async function* filesUnder(
  requested: string,
  glob: string | undefined,
  context: ToolContext,
): AsyncGenerator<Found> {
  const path = readablePath(requested, context);
  if (!statSync(path).isDirectory()) return yield { path, name: requested };
  const isMatch = glob ? picomatch(glob, { dot: true, basename: !glob.includes('/') }) : () => true;
  for await (const file of walk({ path, name: '' }, (name) => isMatch(name), context)) {
    yield { ...file, name: posix.join(requested.replaceAll(sep, '/'), file.name) };
  }
}

function report(lines: string[], limit: number, nothing: string): string {
  if (lines.length <= limit) return lines.join('\n') || nothing;
  return [
    ...lines.slice(0, limit),
    `[Truncated: only the first ${limit} are shown. Narrow the search.]`,
  ].join('\n');
}

export const listFiles: ToolRunner = async (args, context) => {
  const { path = '.', pattern } = args as { path?: string; pattern?: string };
  const folder = readablePath(path, context);
  if (!pattern && statSync(folder).isDirectory()) {
    const names = (await entriesOf(folder)).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
    return report(names, MAX_FILES, 'The folder is empty.');
  }
  const names: string[] = [];
  for await (const { name } of filesUnder(path, pattern, context)) {
    if (names.push(name) > MAX_FILES) break;
  }
  return report(names, MAX_FILES, 'No file matches.');
};

export const searchFiles: ToolRunner = async (args, context) => {
  const query = args as { pattern: string; path?: string; glob?: string; ignore_case?: boolean };
  const pattern = new RegExp(query.pattern, query.ignore_case ? 'i' : '');
  const matches: string[] = [];
  let unread = 0;
  for await (const { path, name } of filesUnder(query.path ?? '.', query.glob, context)) {
    context.signal.throwIfAborted();
    const bytes = await readTextBytes(path, name).catch(() => undefined);
    if (!bytes) unread++;
    const lines = bytes ? decodeText(bytes).split('\n') : [];
    for (const index of matching(lines, (line) => pattern.test(line)).slice(0, MAX_MATCHES + 1)) {
      matches.push(`${name}:${index + 1}: ${clip(lines[index] ?? '', MAX_LINE_CHARACTERS)}`);
    }
    if (matches.length > MAX_MATCHES) break;
  }
  const note =
    unread > 0 ? `\n[Not searched: ${plural(unread, 'file')}, binary, too large or unreadable.]` : '';
  return report(matches, MAX_MATCHES, 'No line matches.') + note;
};
