// The parser speaks of its grammar. These say what the person most likely did.
import type { YAMLError } from 'yaml';
import type { Fault } from './values.ts';

const MERGE_MARKER = /^(<{7}|>{7})( |$)/gm;
const QUOTE_IT = 'Put the text in quotes, or start it with `|` and indent it on the lines below.';

export function mergeMarkersIn(text: string): Fault[] {
  return Array.from(text.matchAll(MERGE_MARKER))
    .filter(([marker]) => marker.startsWith('<'))
    .map(({ index }) => ({
      offset: index,
      message: 'The file holds an unfinished merge.',
      hint: 'Keep the side that you want, and delete the lines with <<<<<<<, ======= and >>>>>>>.',
    }));
}

/** YAML takes such a space for a letter, so the line would parse and mean something else. */
export function oddIndentsIn(text: string): Fault[] {
  return Array.from(text.matchAll(/^[\u00A0\u2000-\u200A\u202F\u3000]+[^\n]/gm), ({ index }) => ({
    offset: index,
    message: 'This line is indented with no-break spaces, as text copied from a web page often is.',
    hint: 'Replace them with ordinary spaces.',
  }));
}

export function explainSyntaxError({ code, message, pos: [offset] }: YAMLError, text: string): Fault {
  const lineStart = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const [line = ''] = text.slice(lineStart, lineStart + 500).split('\n', 1);

  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) {
    return {
      offset: lineStart + Math.max(0, line.indexOf('\t')),
      message: 'This line is indented with a tab, which YAML does not allow.',
      hint: 'Indent with spaces.',
    };
  }
  if (line.startsWith('```')) {
    return { offset, message: 'This is a Markdown code fence, not YAML.', hint: 'Delete the line.' };
  }
  if (/[:[,-]\s*[“”‘]/.test(line)) {
    return { offset, message: 'Curly quotes do not quote in YAML.', hint: 'Use straight quotes (").' };
  }
  if (/[[{].*\$\{/.test(line)) {
    return { offset, message: 'Inside brackets, `${…}` needs quotes.', hint: 'Write it as "${NAME}".' };
  }
  if (/^\s*[\w-]+:[^\s/]/.test(line)) {
    return { offset, message: 'A key needs a space after its colon.', hint: 'Write `key: value`.' };
  }
  if (code === 'BLOCK_AS_IMPLICIT_KEY') {
    return /: .*:( |$)/.test(line)
      ? { offset, message: 'Text without quotes cannot hold `: `.', hint: QUOTE_IT }
      : {
          offset,
          message: 'This value runs on into the next line, which holds a key.',
          hint: `Line the next key up with this one. If it is all one text: ${QUOTE_IT.toLowerCase()}`,
        };
  }
  if (code === 'BAD_DQ_ESCAPE') {
    return {
      offset,
      message: 'Inside double quotes, a backslash starts an escape, and this is not one.',
      hint: 'Use single quotes, or double the backslash.',
    };
  }
  if (code === 'BAD_SCALAR_START') {
    return { offset, message: 'Text without quotes cannot start with this character.', hint: QUOTE_IT };
  }
  // Some messages end by quoting the source, which may be a secret.
  const reason = message.replace(/: ["|>].*/s, '');
  return {
    offset,
    message: `This is not valid YAML. ${reason}.`,
    hint: 'Check the indentation here, and that each quote and bracket above is closed.',
  };
}
