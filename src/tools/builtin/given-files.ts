import { readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Attachment } from '../../core/input.ts';
import { compareText } from '../../core/text.ts';
import type { ToolContext } from '../../core/tool.ts';
import { readHead, statIfPresent } from '../../system/files.ts';
import { mayRead, readablePath } from './paths.ts';

const HEAD_BYTES = 1024;
const MAX_WORDS = 200;
/** A word with a dot or a slash in it, or anything in quotes. */
const PATH_LIKE =
  /"([^"\n]{1,300})"|'([^'\n]{1,300})'|(?<![^\s"'`(),;?!])([^\s"'`(),;?!./\\]*[./\\][^\s"'`(),;?!]*\w)/g;

/** Whether a file says, in its first bytes, that it is of a format. */
export function hasSignature(path: string, signature: string): boolean {
  if (!statIfPresent(path)?.isFile()) return false;
  return readHead(path, HEAD_BYTES).includes(signature);
}

/** A folder stands for the files directly in it. Hidden ones and links are passed over. */
function filesOf(given: Attachment): Attachment[] {
  if (!statIfPresent(given.path)?.isDirectory()) return [given];
  return readdirSync(given.path, { withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
    .map(({ name }) => ({ name: join(given.name, name), path: join(given.path, name) }))
    .sort((a, b) => compareText(a.name, b.name));
}

/** The attached files of a format; with none, those in the working folder that the text names. */
export function givenFiles(signature: string, text: string, context: ToolContext): Attachment[] {
  const attached = context.attachments.flatMap(filesOf).filter(({ path }) => hasSignature(path, signature));
  if (attached.length > 0) return attached;
  const words = Array.from(
    text.slice(0, 10_000).matchAll(PATH_LIKE),
    (match) => match[1] ?? match[2] ?? match[3] ?? '',
  );
  return [...new Set(words.slice(0, MAX_WORDS))]
    .filter((name) => {
      const path = resolve(context.workspace.cwd, name);
      return statIfPresent(path) && mayRead(realpathSync(path), context) && hasSignature(path, signature);
    })
    .map((name) => ({ name, path: readablePath(name, context) }));
}
