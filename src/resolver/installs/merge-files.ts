import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { parseDocument } from 'yaml';
import { namesSecret } from '../../config/excerpt.ts';
import { REDACTED } from '../../core/secrets/names.ts';
import { hideInDiff } from '../../core/secrets/redactor.ts';
import { compareText } from '../../core/text.ts';
import { decodeText, looksBinary } from '../../system/text-file.ts';
import type { Files, PackageFile } from '../packages/package.ts';
import { mergeText, type Side } from './merge-text.ts';
import { mergeYaml } from './merge-yaml.ts';

export interface Conflict {
  file: string;
  /** Both sides' lines between markers, or a sentence when the clash is not one of lines. */
  detail: string;
}

export interface FilesMerge {
  /** With the preferred side at each conflict. */
  files: Files;
  conflicts: Conflict[];
}

type Versions = Record<Side | 'base', PackageFile | undefined>;

const DIFF_TIMEOUT_MS = 2000;

/** An editor's choice of encoding and line ends is no edit. */
export function isSameFile(a: PackageFile | undefined, b: PackageFile | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.bytes.equals(b.bytes)) return true;
  return !looksBinary(a.bytes) && !looksBinary(b.bytes) && decodeText(a.bytes) === decodeText(b.bytes);
}

function pathsIn(...sets: Files[]): string[] {
  return [...new Set(sets.flatMap((files) => [...files.keys()]))].sort(compareText);
}

function betweenMarkers(place: string, { mine, theirs }: Record<Side, string[]>): string {
  // Under a key, a value stands alone, and only the key tells that it is a secret.
  const shown = (lines: string[]): string[] =>
    lines.map((line) =>
      namesSecret(place.replace(/.*\./, '')) && !line.includes('${') ? REDACTED : hideInDiff(line),
    );
  return [`<<<<<<< yours (${place})`, ...shown(mine), '=======', ...shown(theirs), '>>>>>>> new'].join('\n');
}

/** Nothing when the two cannot be made one sound file. */
function mergeContent(
  path: string,
  texts: Record<Side | 'base', string>,
  prefer: Side,
): { text: string; clashes: string[] } | undefined {
  const { text, conflicts } = mergeText(texts, prefer, /\.csv$/i.test(path));
  const byLine = { text, clashes: conflicts.map((lines) => betweenMarkers(`line ${lines.line}`, lines)) };
  const parses = (content: string): boolean => parseDocument(content).errors.length === 0;
  if (!/\.(ya?ml|json)$/i.test(path) || (conflicts.length === 0 && parses(text))) return byLine;
  const byKey = mergeYaml(texts, prefer, /\.json$/i.test(path));
  if (byKey) return { ...byKey, clashes: byKey.clashes.map((clash) => betweenMarkers(clash.key, clash)) };
  return parses(text) || !parses(texts.mine) || !parses(texts.theirs) ? byLine : undefined;
}

function mergeFile(
  path: string,
  versions: Versions,
  prefer: Side,
): { file?: PackageFile; clashes: string[] } {
  const { base, mine, theirs } = versions;
  if (isSameFile(mine, base) || isSameFile(mine, theirs)) return { file: theirs, clashes: [] };
  if (isSameFile(theirs, base)) return { file: mine, clashes: [] };

  const wholeFile = (clash: string): ReturnType<typeof mergeFile> => ({
    file: versions[prefer],
    clashes: [clash],
  });
  if (!mine) return wholeFile('You deleted it, and the new version changes it.');
  if (!theirs) return wholeFile('You changed it, and the new version deletes it.');
  if ([base, mine, theirs].some((file) => file && looksBinary(file.bytes)))
    return wholeFile('Both change it, and it is not text.');

  const [before = '', own = '', other = ''] = [base, mine, theirs].map(
    (file) => file && decodeText(file.bytes),
  );
  const merged = mergeContent(path, { base: before, mine: own, theirs: other }, prefer);
  if (!merged) return wholeFile('Your edits and the new version are not valid together.');
  const { text, clashes } = merged;
  const bytes = Buffer.from(mine.bytes.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
  return { file: { bytes, executable: theirs.executable }, clashes };
}

export function mergeFiles({ base, mine, theirs }: Record<Side | 'base', Files>, prefer: Side): FilesMerge {
  const merge: FilesMerge = { files: new Map(), conflicts: [] };
  for (const path of pathsIn(base, mine, theirs)) {
    const versions = { base: base.get(path), mine: mine.get(path), theirs: theirs.get(path) };
    const { file, clashes } = mergeFile(path, versions, prefer);
    if (file) merge.files.set(path, file);
    merge.conflicts.push(...clashes.map((detail) => ({ file: path, detail })));
  }
  return merge;
}

function diffFile(path: string, before: PackageFile | undefined, after: PackageFile | undefined): string {
  if ([before, after].some((file) => file && looksBinary(file.bytes))) return `Binary file ${path} differs\n`;
  const [oldText = '', newText = ''] = [before, after].map((file) => file && decodeText(file.bytes));
  const [oldName, newName] = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(oldName, newName, oldText, newText, undefined, undefined, options) ??
    `File ${path} differs in too many places to show\n`
  );
}

/** A unified diff. */
export function diffFiles(before: Files, after: Files): string {
  return pathsIn(before, after)
    .filter((path) => !isSameFile(before.get(path), after.get(path)))
    .map((path) => diffFile(path, before.get(path), after.get(path)))
    .join('');
}

export function formatConflicts(conflicts: Conflict[]): string {
  return conflicts.map(({ file, detail }) => `${file}:\n${detail}`).join('\n');
}
