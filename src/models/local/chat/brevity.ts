/** About three sentences. A tiny model has said what it can by then, and goes on to repeat itself. */
const ENOUGH_CHARACTERS = 240;
/** The end of a sentence or a line, but not a list's number or a line that announces a list. */
const BREAK = /(?<=[^\d\s][.!?]["')]?)\s|(?<=[^:\s]) *\n/g;

/** Where a reply that is still being written should end, once it has come that far. */
export function endOfBriefReply(text: string): number | undefined {
  BREAK.lastIndex = ENOUGH_CHARACTERS;
  return BREAK.exec(text)?.index;
}
