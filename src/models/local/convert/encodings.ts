import { Q4K_BLOCK_BYTES, Q4K_BLOCK_VALUES, quantizeQ4K } from './q4k.ts';
import { Q8_BLOCK_BYTES, Q8_BLOCK_VALUES, quantizeQ8 } from './quantize.ts';

/** A way to store a tensor's values. A row must be a whole number of blocks. */
export interface Encoding {
  name: 'F32' | 'Q8_0' | 'Q4_K';
  blockValues: number;
  blockBytes: number;
  encode(values: Float32Array): Uint8Array;
}

export const F32: Encoding = {
  name: 'F32',
  blockValues: 1,
  blockBytes: 4,
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
};

export const Q8_0: Encoding = {
  name: 'Q8_0',
  blockValues: Q8_BLOCK_VALUES,
  blockBytes: Q8_BLOCK_BYTES,
  encode: quantizeQ8,
};

export const Q4_K: Encoding = {
  name: 'Q4_K',
  blockValues: Q4K_BLOCK_VALUES,
  blockBytes: Q4K_BLOCK_BYTES,
  encode: quantizeQ4K,
};

export function encodedBytes({ blockValues, blockBytes }: Encoding, count: number): number {
  return Math.ceil(count / blockValues) * blockBytes;
}
