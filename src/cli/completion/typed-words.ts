const WORD = /(?:[^\s'"\\]|\\.?|'[^']*'?|"(?:[^"\\]|\\.?)*"?)+/gs;
const ASSIGNMENT = /^\w+=/;
/** Stands for the cursor, so that a line that ends in a space ends in an empty word. */
const CURSOR = '\0';

/**
 * The words after the program's name in a line that may end inside quotes; the last is the one being typed.
 * Quotes and backslashes are dropped, since no word that is offered holds one.
 */
export function typedWords(line: string): string[] {
  const words = `${line}${CURSOR}`.match(WORD) ?? [];
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  return words.slice(program + 1).map((word) => word.replace(/['"\\]/g, '').replace(CURSOR, ''));
}
