import type { ToolInfo } from '../../../../core/tool.ts';
import { CALL_END, CALL_START, type ChatFormat, type WrittenCall } from './format.ts';

export interface ReadReply {
  /** What the model said before its calls. With a call that cannot be read it is the whole reply. */
  text: string;
  /** `argumentsAt` counts from the start of the reply. */
  calls: WrittenCall[];
}

/** A model may end its turn without closing the last block. */
const BLOCK = new RegExp(`\\s*${CALL_START}([\\s\\S]*?)(?:${CALL_END}(?=\\s*(?:${CALL_START}|$))|$)`, 'gy');

/** At the start of a line, or in a code block that opens the reply. Any later block is taken for an example. */
const BARE_CALL = /(?:^\s*```\w*\s*|^|\n)[ [\n]{0,8}\{\s*"name"\s*:\s*"([^"]*)"\s*,\s*"arguments"/;
/** An ending that may yet become one. */
const UNDECIDED = /(?:^\s*`|(?:^|\n)\s*[{[])[^]{0,120}$/;

/** Parts a reply into its text and its calls. One unreadable call spoils all, and the engine asks again. */
export function readReply(format: ChatFormat, written: string, tools: ToolInfo[]): ReadReply {
  const start = written.indexOf(CALL_START);
  if (start < 0 || tools.length === 0) return { text: written.trim(), calls: [] };
  const calls: WrittenCall[] = [];
  for (const { 0: whole, 1: inner = '', index } of written.slice(start).matchAll(BLOCK)) {
    // Words after the last call are the model's guess at its result.
    const block = inner.includes(CALL_END) ? inner.slice(0, inner.lastIndexOf(CALL_END)) : inner;
    const read = format.readCalls(whole.endsWith(CALL_END) ? inner : block, tools);
    if (!read) return { text: written.trim(), calls: [] };
    const blockAt = start + index + whole.indexOf(CALL_START) + CALL_START.length;
    for (const call of read)
      calls.push({ ...call, argumentsAt: call.argumentsAt && blockAt + call.argumentsAt });
  }
  return { text: written.slice(0, start).trim(), calls };
}

/** The text before a call that is written as JSON without its tags, if there is such a call. */
export function beforeBareCall(written: string, tools: ToolInfo[]): string | undefined {
  const found = tools.length > 0 ? BARE_CALL.exec(written) : null;
  if (!found || !tools.some(({ name }) => name === found[1])) return undefined;
  const before = written.slice(0, found.index);
  return before.includes(CALL_START) || before.split('```').length % 2 === 0 ? undefined : before;
}

/** The part of an unfinished reply that is certain to be text: no call, and no start of one. */
export function textSoFar(written: string, tools: ToolInfo[]): string {
  if (tools.length === 0) return written.trim();
  const tagAt = written.lastIndexOf('<');
  const ends = [
    written.indexOf(CALL_START),
    CALL_START.startsWith(written.slice(tagAt)) ? tagAt : -1,
    written.search(UNDECIDED),
  ];
  return written.slice(0, Math.min(...ends.filter((end) => end >= 0))).trim();
}
