// Muster's advice is worded for a terminal or a program. The page offers an action in its place, and leaves such sentences out.
const SENTENCE = /[^\n]*?(?:[.?!](?= |$)|$) ?\n?/gm;
const COMMAND = /`muster /;
const ROUTE = /\b(GET|POST) \/api\//;
const FLAG = /(^|[\s(`])--[a-z]/;

function without(text: string, ...marks: RegExp[]): string {
  return text
    .replace(SENTENCE, (sentence) => (marks.some((mark) => mark.test(sentence)) ? '' : sentence))
    .trim();
}

export function hintOnThePage(hint: string): string {
  return without(hint, COMMAND, FLAG, ROUTE);
}

/** A message may quote a tool, whose flags are facts and no advice. */
export function messageOnThePage(message: string): string {
  return without(message, COMMAND) || message;
}
