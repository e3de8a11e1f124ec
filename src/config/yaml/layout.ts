// Printing a YAML document tidies spaces, indents and folds all over it. This puts the user's own back.
import { isDeepStrictEqual } from 'node:util';
import { diffIndices } from 'node-diff3';
import { parseDocument, type Document, type ToStringOptions } from 'yaml';

const STYLES: ToStringOptions[] = [2, 4].flatMap((indent) =>
  [true, false].map((indentSeq) => ({ indent, indentSeq, lineWidth: 0, flowCollectionPadding: false })),
);

/** The style of indenting that prints the most lines as the text has them. */
export function styleOf(document: Document, text: string): ToStringOptions | undefined {
  const lines = new Set(text.split('\n'));
  const scores = STYLES.map(
    (style) =>
      document
        .toString(style)
        .split('\n')
        .filter((line) => lines.has(line)).length,
  );
  return STYLES[scores.indexOf(Math.max(...scores))];
}

function valueOf(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  return document.errors.length > 0 ? undefined : document.toJS();
}

/** Each run of lines that printing changes, as printed and as written. Runs of one length pair off by line. */
function differences(printed: string[], written: string[]): [string, string][] {
  return diffIndices(printed, written).flatMap(
    ({ buffer1: [at], buffer1Content: from, buffer2Content: to }) => {
      if (from.length === to.length)
        return from.map((line, index): [string, string] => [line, to[index] ?? line]);
      const anchor = from.length === 0 || to.length === 0 ? printed.slice(Math.max(0, at - 1), at) : [];
      return [[[...anchor, ...from].join('\n'), [...anchor, ...to].join('\n')]];
    },
  );
}

/** `changed`, with each line that it shares with `printed` as `written` has it, unless that alters a value. */
export function restoreLayout(written: string, printed: string, changed: string): string {
  const value = valueOf(changed);
  let text = changed;
  for (const [from, to] of differences(printed.split('\n'), written.split('\n'))) {
    const restored = `\n${text}`.replace(`\n${from}\n`, () => `\n${to}\n`).slice(1);
    if (isDeepStrictEqual(valueOf(restored), value)) text = restored;
  }
  return text;
}
