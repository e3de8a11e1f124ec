import { stripVTControlCharacters } from 'node:util';
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';
import { MusterError } from '../../core/errors.ts';
import type { Extraction, SignalDraft } from '../../core/findings.ts';
import { asText } from '../../core/json.ts';
import { clip } from '../../core/text.ts';
import type { ToolRunner } from '../../core/tool.ts';
import { recount } from './recount.ts';

const MAX_LINES_PER_SIGNAL = 8;
const MAX_LINE_LENGTH = 400;
/** When a change outgrows a reviewer's context, the lines around it go first and the new lines last. */
const KINDS: Record<string, { kind: string; weight: number }> = {
  '+': { kind: 'added', weight: 1 },
  '-': { kind: 'removed', weight: 0.6 },
  ' ': { kind: 'unchanged', weight: 0.3 },
};

/** Runs of lines of one kind, numbered as in the new file. Removed lines stand at the line that follows them. */
function signalsOf(
  file: string,
  { newStart, newLines, lines }: Pick<StructuredPatchHunk, 'newStart' | 'newLines' | 'lines'>,
): SignalDraft[] {
  const signals: SignalDraft[] = [];
  const lastLine = Math.max(1, newStart + newLines - 1);
  let line = newStart;
  let length = 0;
  for (const written of lines) {
    const traits = KINDS[written.charAt(0) || ' '];
    if (!traits) continue;
    const text = clip(written, MAX_LINE_LENGTH);
    const open = signals.at(-1);
    const isInNewFile = traits.kind !== 'removed';
    if (open?.kind === traits.kind && length++ < MAX_LINES_PER_SIGNAL) {
      open.text += `\n${text}`;
      if (isInNewFile) open.source.end_line = line;
    } else {
      signals.push({ ...traits, text, source: { file, line: Math.max(1, Math.min(line, lastLine)) } });
      length = 1;
    }
    if (isInNewFile) line++;
  }
  return signals;
}

function isDiff(text: string): boolean {
  return /^(@@ -\d|diff --git )/m.test(text);
}

/** Git marks each side with a letter and a slash, which `diff.mnemonicPrefix` changes and `--no-prefix` drops. */
function fileOf({ oldFileName, newFileName }: StructuredPatch): string | undefined {
  const name = newFileName === '/dev/null' ? oldFileName : newFileName;
  return oldFileName === newFileName ? name : name?.replace(/^[abciow]\//, '');
}

function tryParse(text: string): StructuredPatch[] | undefined {
  try {
    return parsePatch(text);
  } catch {
    return undefined;
  }
}

function changedLines(patches: StructuredPatch[] = []): number {
  const lines = patches.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  return lines.filter((line) => /^[+-]/.test(line)).length;
}

/** The parser refuses counts that are too high, and silently drops the lines past counts that are too low. */
function parseLeniently(text: string, name: string): { patches: StructuredPatch[]; notes: string[] } {
  const [asWritten, recounted] = [tryParse(text), tryParse(recount(text))];
  if (asWritten && changedLines(asWritten) >= changedLines(recounted))
    return { patches: asWritten, notes: [] };
  if (!recounted) throw new MusterError('invalid_input', `${name} is not a unified diff.`);
  const note = `The line counts in ${name} do not add up, so it may have been edited or cut short.`;
  return { patches: recounted, notes: [note] };
}

function readDiff(text: string, name: string): Extraction {
  const { patches, notes } = parseLeniently(text, name);
  const signals = patches.flatMap((patch) => {
    const { hunks } = patch;
    const file = fileOf(patch);
    if (hunks.length === 0 && file) notes.push(`${file} was not reviewed: its change has no lines of text.`);
    return hunks.flatMap((hunk) => signalsOf(file ?? name, hunk));
  });
  return { signals, notes };
}

function readWholeFile(text: string, name: string): Extraction {
  const lines = text
    .trimEnd()
    .split('\n')
    .map((line) => `+${line}`);
  return { signals: signalsOf(name, { newStart: 1, newLines: lines.length, lines }) };
}

/** A diff gives its changed lines. Any other text is reviewed whole, unless it is only the user's question. */
export const diffSignals: ToolRunner = async ({ input }, { attachments }): Promise<Extraction> => {
  const typed = stripVTControlCharacters(asText(input ?? ''));
  const own =
    isDiff(typed) || (attachments.length === 0 && typed.trim() !== '')
      ? [{ name: 'input', text: typed }]
      : [];
  const parts = [...own, ...attachments].map(({ name, text }): Extraction => {
    if (text === undefined)
      return { signals: [], notes: [`${name} was not reviewed: it is a folder, not text, or too large.`] };
    const plain = stripVTControlCharacters(text);
    return isDiff(plain) ? readDiff(plain, name) : readWholeFile(plain, name);
  });
  const signals = parts.flatMap((part) => part.signals);
  const notes = parts.flatMap((part) => part.notes ?? []);
  if (signals.length === 0)
    throw new MusterError('invalid_input', ['There are no lines to review.', ...notes].join(' '));
  return { signals, notes };
};
