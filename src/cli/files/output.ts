import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { displayPath, statIfPresent, writeFileAtomic } from '../../system/files.ts';
import type { Cli } from '../command.ts';

export interface OutputOptions {
  out?: string;
  force?: boolean;
  dryRun?: boolean;
}

export interface Output {
  json: { files: string[]; contents?: Record<string, string> };
  text: string;
}

async function writeAllOrNone(files: Map<string, string>, force: boolean): Promise<void> {
  const before = new Map(
    [...files.keys()].flatMap((path) => (statIfPresent(path) ? [[path, readFileSync(path)]] : [])),
  );
  const [clash] = [...before].find(([path, bytes]) => bytes.toString() !== files.get(path)) ?? [];
  if (clash && !force) {
    throw new MusterError('already_exists', `${clash} already exists, with other content.`, {
      hint: 'Choose another folder with --out, or overwrite it with --force.',
    });
  }
  const written: string[] = [];
  try {
    for (const [path, text] of files) {
      await writeFileAtomic(path, text);
      written.push(path);
    }
  } catch (error) {
    for (const path of written) {
      const old = before.get(path);
      await (old ? writeFileAtomic(path, old) : rm(path));
    }
    throw error;
  }
}

/** Writes files into a folder and lists them; or, for a dry run, shows them. */
export async function deliver(
  cli: Cli,
  folder: string,
  named: Map<string, string>,
  { force = false, dryRun }: OutputOptions,
): Promise<Output> {
  const files = new Map([...named].map(([name, text]) => [join(folder, name), text]));
  const paths = [...files.keys()];
  const shown = (path: string): string => displayPath(cli.workspace.cwd, path);
  if (dryRun) {
    const parts = [...files].map(([path, text]) => (files.size > 1 ? `# ${shown(path)}\n${text}` : text));
    return { json: { files: paths, contents: Object.fromEntries(files) }, text: parts.join('\n') };
  }
  await writeAllOrNone(files, force);
  return { json: { files: paths }, text: paths.map(shown).join('\n') };
}
