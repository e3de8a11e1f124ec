// llama.cpp's own decoding tidies the text of many models: it drops the space before `.`, `,`, `!` and `?`,
// which turns `cat ./a` into `cat./a`. So the bytes are read from the vocabulary instead.
import type { LlamaModel } from '../runtime/llama-types.ts';

const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
/** A byte-level vocabulary spells a printable byte as itself, and the others as U+0100 and up, in order. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter((byte) => !isPrintable(byte));

function bytesOf(spelling: string): Uint8Array {
  return Uint8Array.from(
    spelling,
    (letter) => UNPRINTABLE[letter.charCodeAt(0) - 256] ?? letter.charCodeAt(0),
  );
}

/** Gives the text that each next token adds. A character may span several tokens. */
export function createTokenDecoder(model: LlamaModel): (token: number) => string {
  const spellings = model.fileInfo.metadata.tokenizer?.ggml?.tokens ?? [];
  const decoder = new TextDecoder();
  return (token) =>
    model.getTokenAttributes(token).control
      ? ''
      : decoder.decode(bytesOf(spellings[token] ?? ''), { stream: true });
}
