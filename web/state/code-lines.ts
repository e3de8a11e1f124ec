// Enough colour to read a file by. The pieces always add up to the text.

export interface Piece {
  text: string;
  tone?: 'key' | 'comment' | 'added' | 'removed';
}

const YAML_KEY = /^(\s*(?:- )*)([\w-]+:)(\s.*|)$/s;
const OPENS_BLOCK = /^\s+[|>][-+\d]*\s*$/;

export function yamlLines(text: string): Piece[][] {
  /** The column of the key whose block of text is open. */
  let block = Infinity;
  return text
    .trimEnd()
    .split('\n')
    .map((line) => {
      const indent = line.search(/\S/);
      if (indent < 0 || indent > block) return [{ text: line }];
      const [, lead = '', key, rest = ''] = YAML_KEY.exec(line) ?? [];
      block = OPENS_BLOCK.test(rest) ? lead.length : Infinity;
      if (key) return [{ text: lead }, { text: key, tone: 'key' }, { text: rest }];
      return [{ text: line, tone: line[indent] === '#' ? 'comment' : undefined }];
    });
}

export function diffLines(diff: string): Piece[][] {
  const toneOf = (line: string): Piece['tone'] => {
    if (/^(@@|={4}|\+{3} |-{3} |Index: )/.test(line)) return 'comment';
    if (line.startsWith('+')) return 'added';
    return line.startsWith('-') ? 'removed' : undefined;
  };
  return diff
    .trimEnd()
    .split('\n')
    .map((text) => [{ text, tone: toneOf(text) }]);
}
