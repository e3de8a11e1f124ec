// Callers' files are saved in a private folder, so that tools can open them as they do any attachment.
import { mkdtempSync } from 'node:fs';
import { readdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { MusterError, systemCodeOf } from '../../core/errors.ts';
import type { Attachment } from '../../core/input.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import { clip } from '../../core/text.ts';
import type { Upload } from '../api-types.ts';
import { isInside, makeFolder, statIfPresent } from '../../system/files.ts';
import { decodeText, looksBinary } from '../../system/text-file.ts';
import { attach } from '../../runners/attachments.ts';

const BASE64 = /^[\w+/\s-]*(?:={1,2}\s*)?$/;
const NAME_CLASHES = new Set(['EEXIST', 'EISDIR', 'ENOTDIR', 'ENAMETOOLONG']);

function refused(name: string, problem: string, hint: string): MusterError {
  return new MusterError('invalid_input', `The file '${clip(name, 100)}' ${problem}.`, { hint });
}

/** The folders and the file in a name. None of them can lead out of the run's own folder, on any system. */
function partsOf(name: string): string[] {
  const parts = name.replace(/^\.[/\\]/, '').split(/[/\\]/);
  const isUnsafe = (part: string): boolean =>
    /^[. ]*$|\p{Cc}/u.test(part) || (process.platform === 'win32' && part.includes(':'));
  if (parts.some(isUnsafe) || /^[a-z]:/i.test(name))
    throw refused(name, 'has no plain relative name', 'Name it like report.pdf or logs/app.log.');
  return parts;
}

async function save(folder: string, { name, content, encoding = 'utf8' }: Upload): Promise<void> {
  const path = join(folder, ...partsOf(name));
  if (encoding === 'base64' && !BASE64.test(content))
    throw refused(name, 'is not in base64', 'Encode its bytes, with no data: prefix.');
  try {
    makeFolder(dirname(path));
    await writeFile(path, content, { encoding, flag: 'wx' });
  } catch (error) {
    if (!NAME_CLASHES.has(systemCodeOf(error) ?? '')) throw error;
    throw refused(name, "has another's name, or too long a one", 'Give each file a short name of its own.');
  }
}

/** With the history on, they stay until their run is pruned. Without it, they go when it ends. */
export class Uploads {
  #root: string | undefined;
  readonly #areKept: boolean;

  /** With no folder, a temporary one is made. */
  constructor(folder: string | undefined) {
    this.#root = folder;
    this.#areKept = folder !== undefined;
  }

  /** Files that share a top folder are attached as that folder. */
  async save(run: string, uploads: Upload[]): Promise<Attachment[]> {
    if (uploads.length === 0) return [];
    const folder = join((this.#root ??= mkdtempSync(join(tmpdir(), 'muster-uploads-'))), run);
    // A start that was killed may have left some.
    await this.remove(run);
    makeFolder(folder, 0o700);
    for (const upload of uploads) await save(folder, upload);
    const tops = new Set(uploads.flatMap(({ name }) => partsOf(name).slice(0, 1)));
    return Promise.all(Array.from(tops, (name) => attach(name, join(folder, name))));
  }

  holds({ path }: Attachment): boolean {
    return this.#root !== undefined && isInside(this.#root, path) && statIfPresent(path) !== undefined;
  }

  /** For a run that has ended. Text that stays loses its secrets, as its copy in the history has. */
  async release(run: string, redact: Redact): Promise<void> {
    const folder = this.#root && join(this.#root, run);
    if (!folder || !statIfPresent(folder)) return;
    if (!this.#areKept) return this.remove(run);
    for (const name of await readdir(folder, { recursive: true })) {
      const path = join(folder, name);
      const bytes = statIfPresent(path)?.isFile() && (await readFile(path));
      const text = bytes && !looksBinary(bytes) ? decodeText(bytes) : '';
      const safe = redact(text);
      if (safe !== text) await writeFile(path, safe);
    }
  }

  async remove(run: string): Promise<void> {
    // What cannot be removed now is left to the system, which clears its temporary folder.
    if (this.#root) await rm(join(this.#root, run), { recursive: true, force: true }).catch(() => {});
  }

  async close(): Promise<void> {
    if (this.#root) await rmdir(this.#root).catch(() => {});
  }
}
