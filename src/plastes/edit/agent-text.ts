// An agent's file while a command works out a change to it.
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { parseAgentFile } from '../../config/agent-file.ts';
import { invalidFile } from '../../config/invalid-file.ts';
import { isLacking } from '../../config/partial.ts';
import { patchYaml } from '../../config/yaml/patch.ts';
import type { AgentConfig } from '../../core/agent-config.ts';
import { MusterError } from '../../core/errors.ts';
import { displayPath, statIfPresent, writeFileAtomic } from '../../system/files.ts';
import { decodeText } from '../../system/text-file.ts';
import type { Files } from '../write.ts';

export interface TextFile {
  file: string;
  bytes: Buffer;
  text: string;
}

export interface Original extends TextFile {
  config: AgentConfig;
}

export function readText(file: string): TextFile {
  const bytes = readFileSync(file);
  return { file, bytes, text: decodeText(bytes) };
}

export async function readOriginal(file: string): Promise<Original> {
  const read = readText(file);
  const { config, format, diagnostics } = await parseAgentFile(read.text, file);
  if (!config) throw invalidFile(file, diagnostics);
  if (format === 'muster') return { ...read, config };
  throw new MusterError('usage', `${file} is in the ${format} format, which Muster does not change.`, {
    hint: 'Convert it with `muster import <file>`, and change the result.',
  });
}

/** Written in the agent's own file, such a key would replace all that its base has there. */
export function refuseInherited({ file, config }: Pick<Original, 'file' | 'config'>, keys: string[]): void {
  const key = keys.find(
    (one) =>
      ['instruction', 'sub_agents', 'members', 'steps'].includes(one) &&
      isLacking(one, Reflect.get(config, one)),
  );
  if (!key || !config.extends) return;
  throw new MusterError(
    'usage',
    `${config.name} leaves \`${key}\` to its base, ${config.extends}, so nothing was changed.`,
    {
      place: { file },
      hint: `Change the base, or first give ${config.name} its own \`${key}\`.`,
    },
  );
}

/** The file with its new content, and with its comments and layout. Nothing when that is no change. */
export function rewritten({ file, text, config }: Original, changed: AgentConfig): Files {
  if (JSON.stringify(changed) === JSON.stringify(config)) return {};
  refuseInherited(
    { file, config },
    Object.keys(changed).filter(
      (key) => !isDeepStrictEqual(Reflect.get(changed, key), Reflect.get(config, key)),
    ),
  );
  const result = /\.json$/i.test(file)
    ? `${JSON.stringify(changed, null, 2)}\n`
    : patchYaml(text, config, changed);
  return result === text ? {} : { [file]: result };
}

export function diffOf(cwd: string, originals: TextFile[], files: Files): string {
  const patches = Object.entries(files).map(([file, text]) => {
    const shown = displayPath(cwd, file);
    const before = originals.find((original) => original.file === file)?.text;
    return createTwoFilesPatch(
      before === undefined ? '/dev/null' : shown,
      shown,
      before ?? '',
      text,
      undefined,
      undefined,
      {
        context: 3,
        headerOptions: FILE_HEADERS_ONLY,
      },
    );
  });
  return patches.join('');
}

export function changedMeanwhile(file: string): MusterError {
  return new MusterError('merge_conflict', `${file} changed while the edit was being worked out.`, {
    hint: 'Nothing was written. Start again from the file as it is now.',
  });
}

/**
 * Writes all or nothing, and never over a file that has changed since it was read. New files go first, and then
 * `meanwhile`, so that an agent never refers to what is not there yet.
 */
export async function writeChanges(
  originals: TextFile[],
  files: Files,
  { meanwhile, last }: Partial<Record<'meanwhile' | 'last', () => Promise<unknown>>> = {},
): Promise<void> {
  const changed = originals.filter(({ file }) => file in files);
  const added = Object.entries(files).filter(([path]) => !changed.some(({ file }) => file === path));
  const overtaken =
    changed.find(({ file, bytes }) => !statIfPresent(file) || !readFileSync(file).equals(bytes))?.file ??
    added.find(([path]) => statIfPresent(path))?.[0];
  if (overtaken) throw changedMeanwhile(overtaken);
  const written: TextFile[] = [];
  try {
    for (const [path, text] of added) await writeFileAtomic(path, text);
    await meanwhile?.();
    for (const original of changed) {
      const text = files[original.file] ?? original.text;
      await writeFileAtomic(
        original.file,
        original.bytes.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text,
      );
      written.push(original);
    }
    await last?.();
  } catch (error) {
    for (const { file, bytes } of written) await writeFileAtomic(file, bytes);
    for (const [path] of added) await rm(path, { force: true });
    throw error;
  }
}
