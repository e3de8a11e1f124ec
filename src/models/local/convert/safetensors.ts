// A safetensors file is 8 bytes of length, that much JSON which places each tensor, and then the data.
import type { FileHandle } from 'node:fs/promises';

export interface StoredTensor {
  name: string;
  shape: number[];
  /** Reads `count` values from the value at `start`. */
  read(start: number, count: number): Promise<Float32Array>;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const LENGTH_BYTES = 8;
const MAX_HEADER_BYTES = 16 * 1024 * 1024;

export function halfToFloat(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

/** A BF16 is the upper half of an F32. */
function widenBf16(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  for (let index = 0; index < halves.length; index++) words[index] = (halves[index] ?? 0) << 16;
  return new Float32Array(words.buffer);
}

const TYPES: Record<string, { bytes: number; decode(data: ArrayBuffer): Float32Array }> = {
  F32: { bytes: 4, decode: (data) => new Float32Array(data) },
  BF16: { bytes: 2, decode: (data) => widenBf16(new Uint16Array(data)) },
  F16: { bytes: 2, decode: (data) => Float32Array.from(new Uint16Array(data), halfToFloat) },
};

async function readExactly(file: FileHandle, position: number, length: number): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  const { bytesRead } = await file.read(bytes, 0, length, position);
  if (bytesRead < length) throw new Error('its weights are cut short');
  return bytes.buffer;
}

export async function readTensors(file: FileHandle): Promise<StoredTensor[]> {
  const length = Number(new DataView(await readExactly(file, 0, LENGTH_BYTES)).getBigUint64(0, true));
  if (length > MAX_HEADER_BYTES) throw new Error('its weights are not in the safetensors format');
  const header = new TextDecoder().decode(await readExactly(file, LENGTH_BYTES, length));
  return Object.entries(JSON.parse(header) as Record<string, Entry>)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, { dtype, shape, data_offsets }]) => ({
      name,
      shape,
      async read(start, count) {
        const type = TYPES[dtype];
        if (!type) throw new Error(`${name} has the type ${dtype}`);
        const position = LENGTH_BYTES + length + data_offsets[0] + start * type.bytes;
        return type.decode(await readExactly(file, position, count * type.bytes));
      },
    }));
}
