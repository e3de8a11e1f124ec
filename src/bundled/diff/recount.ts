const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
/** The next hunk, file or commit, or the signature of a mailed patch. */
const ENDS_HUNK = /^(@@ |diff |Index: |commit [\da-f]+|-- $)/;
const HUNK_LINE = /^[ +\\-]/;

/**
 * The lines of a hunk, each with its mark. An empty one lost its mark when white space was trimmed, and
 * any other without one is the rest of a line that held a carriage return.
 */
function marked(body: string[]): string[] {
  const lines: string[] = [];
  for (const line of body.slice(0, body.findLastIndex((text) => HUNK_LINE.test(text)) + 1)) {
    lines.push(line === '' || HUNK_LINE.test(line) ? line || ' ' : `${lines.pop() ?? ''} ${line}`);
  }
  return lines;
}

/** Gives each hunk the counts of the lines that it has, for a diff that was pasted, edited or cut short. */
export function recount(diff: string): string {
  const lines = diff.split('\n');
  const endsHunk = (index: number): boolean =>
    index >= lines.length ||
    ENDS_HUNK.test(lines[index] ?? '') ||
    Boolean(lines[index]?.startsWith('--- ') && lines[index + 1]?.startsWith('+++ '));

  const parts: string[] = [];
  for (let index = 0; index < lines.length;) {
    const line = lines[index++] ?? '';
    const [, oldStart, newStart] = HUNK_HEADER.exec(line) ?? [];
    if (oldStart === undefined) {
      parts.push(line);
      continue;
    }
    const start = index;
    while (!endsHunk(index)) index++;
    const body = marked(lines.slice(start, index));
    const count = (mark: string): number => body.filter((text) => text[0] === ' ' || text[0] === mark).length;
    parts.push([`@@ -${oldStart},${count('-')} +${newStart},${count('+')} @@`, ...body].join('\n'));
  }
  return parts.join('\n');
}
