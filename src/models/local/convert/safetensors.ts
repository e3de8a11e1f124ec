// A safetensors file is 8 bytes of length, that much JSON which places each tensor, and then the data.
import type { FileHandle } from 'node:fs/promises';

export interface StoredTensor {
  name: string;
  shape: number[];
  /** Fills `values` from the value at `start`, and gives it back. */
  read(start: number, values: Float32Array): Promise<Float32Array>;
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
function widenBf16(halves: Uint16Array, values: Float32Array): void {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  for (let index = 0; index < halves.length; index++) words[index] = (halves[index] ?? 0) << 16;
}

function widenF16(halves: Uint16Array, values: Float32Array): void {
  for (let index = 0; index < halves.length; index++) values[index] = halfToFloat(halves[index] ?? 0);
}

async function fill<View extends NodeJS.ArrayBufferView>(
  file: FileHandle,
  position: number,
  view: View,
): Promise<View> {
  const { bytesRead } = await file.read(view, 0, view.byteLength, position);
  if (bytesRead < view.byteLength) throw new Error('its weights are cut short');
  return view;
}

export async function readTensors(file: FileHandle): Promise<StoredTensor[]> {
  const length = Number((await fill(file, 0, Buffer.alloc(LENGTH_BYTES))).readBigUInt64LE());
  if (length > MAX_HEADER_BYTES) throw new Error('its weights are not in the safetensors format');
  const header = (await fill(file, LENGTH_BYTES, Buffer.alloc(length))).toString();
  return Object.entries(JSON.parse(header) as Record<string, Entry>)
    .filter(([name]) => name !== '__metadata__')
    .map(([name, { dtype, shape, data_offsets }]) => ({
      name,
      shape,
      async read(start, values) {
        const first = LENGTH_BYTES + length + data_offsets[0];
        if (dtype === 'F32') return fill(file, first + start * 4, values);
        if (dtype !== 'BF16' && dtype !== 'F16') throw new Error(`${name} has the type ${dtype}`);
        // They are read into the upper half of `values`, where widening from the front never overtakes them.
        const halves = new Uint16Array(values.buffer, values.byteOffset + values.length * 2, values.length);
        (dtype === 'BF16' ? widenBf16 : widenF16)(await fill(file, first + start * 2, halves), values);
        return values;
      },
    }));
}
