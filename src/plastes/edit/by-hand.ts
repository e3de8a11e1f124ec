// An agent's files for an editor: read with a version, checked as a whole, and saved unless they have changed since.
import { dirname, join, relative, resolve } from 'node:path';
import { MAX_AGENT_FILE_BYTES } from '../../config/limits.ts';
import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import { MusterError } from '../../core/errors.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import type { Planner } from '../../planner/planner.ts';
import { shortSha256 } from '../../system/digest.ts';
import { isInside, statIfPresent } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { changedMeanwhile, readText, writeChanges, type TextFile } from './agent-text.ts';
import { hideSecrets, withSecretsBack } from './hidden-secrets.ts';

export interface Source {
  /** From the main file's folder, with `/`. */
  name: string;
  text: string;
  version: string;
}

export interface Checked {
  /** Of the whole agent. `file` is a source's name, or else a path. */
  diagnostics: Diagnostic[];
}

const versionOf = ({ bytes }: TextFile): string => shortSha256(bytes);

function nameOf(main: string, file: string): string {
  return isInside(dirname(main), file) ? relative(dirname(main), file).replaceAll('\\', '/') : file;
}

function shown(main: string, diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.map(({ excerpt: _line, ...found }) => ({ ...found, file: nameOf(main, found.file) }));
}

/** The agent files and examples in the main one's folder that it leads to, whether or not they load. */
async function filesOf(planner: Planner, main: string): Promise<Checked & { files: string[] }> {
  const { files, plan, diagnostics } = await planner.check(main);
  const bases = Object.values(plan?.agents ?? {}).flatMap((agent) => agent.bases ?? []);
  const examples = files.flatMap(({ file, config }) =>
    config && 'examples' in config && config.examples ? resolve(dirname(file), config.examples) : [],
  );
  const isEditable = (file: string): boolean =>
    isInside(dirname(main), file) && (statIfPresent(file)?.size ?? Infinity) <= MAX_AGENT_FILE_BYTES;
  return {
    files: [...new Set([...files.map(({ file }) => file), ...bases, ...examples])].filter(isEditable),
    diagnostics,
  };
}

export async function readSources(
  planner: Planner,
  main: string,
  redact: Redact,
): Promise<Checked & { files: Source[] }> {
  const { files, diagnostics } = await filesOf(planner, main);
  const sources = files.map(readText).map(async (read) => ({
    name: nameOf(main, read.file),
    text: (await hideSecrets(read.text, read.file, redact)).lines.join('\n'),
    version: versionOf(read),
  }));
  return { files: await Promise.all(sources), diagnostics: shown(main, diagnostics) };
}

/** `version` is the saved file's. It is absent after a dry run, and when the text has an error. */
export async function saveSource(
  planner: Planner,
  main: string,
  source: Source,
  { redact, dryRun }: { redact: Redact; dryRun?: boolean },
): Promise<Checked & { version?: string }> {
  const file = (await filesOf(planner, main)).files.find((path) => nameOf(main, path) === source.name);
  if (!file) throw new MusterError('invalid_input', 'The agent has no file of that name.');
  const original = readText(file);
  if (!dryRun && versionOf(original) !== source.version) throw changedMeanwhile(source.name);
  const { text, diagnostics: secrets } = await withSecretsBack(
    source.text.replace(/\r\n?/g, '\n'),
    original,
    redact,
  );
  const checked = secrets.length > 0 ? secrets : (await planner.check(main, { file, text })).diagnostics;
  const diagnostics = shown(main, checked);
  if (dryRun || diagnostics.some((found) => isError(found) && found.file === source.name))
    return { diagnostics };
  await withLock(join(dirname(file), '.edit'), () => writeChanges([original], { [file]: text }));
  return { diagnostics, version: versionOf(readText(file)) };
}
