import { GGMLQuantizationType, GGUFValueType, serializeGgufMetadata } from '@huggingface/gguf';
import { Q8_BLOCK_BYTES, Q8_BLOCK_VALUES, quantizeQ8 } from './quantize.ts';

/** A bare number is stored as an unsigned integer, and a list of numbers as signed ones. */
export type Metadata = Record<string, string | boolean | number | { float: number } | string[] | number[]>;

export interface GgufTensor {
  name: string;
  /** Outermost first, as PyTorch has it. */
  shape: number[];
  quantized: boolean;
  /** The values in order, in pieces of whole rows. */
  values(): AsyncIterable<Float32Array>;
}

const ALIGNMENT = 32;

const padding = (length: number): number => (ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT;

export function storedBytes({ shape, quantized }: GgufTensor): number {
  const count = shape.reduce((product, side) => product * side, 1);
  return quantized ? (count / Q8_BLOCK_VALUES) * Q8_BLOCK_BYTES : count * 4;
}

function typed(value: Metadata[string]): object {
  if (typeof value === 'string') return { value, type: GGUFValueType.STRING };
  if (typeof value === 'boolean') return { value, type: GGUFValueType.BOOL };
  if (typeof value === 'number') return { value, type: GGUFValueType.UINT32 };
  if ('float' in value) return { value: value.float, type: GGUFValueType.FLOAT32 };
  const subType = typeof value[0] === 'number' ? GGUFValueType.INT32 : GGUFValueType.STRING;
  return { value, type: GGUFValueType.ARRAY, subType };
}

function describeTensor(tensor: GgufTensor, offset: number): Buffer {
  const name = Buffer.from(tensor.name);
  const info = Buffer.alloc(8 + name.length + 4 + 8 * tensor.shape.length + 4 + 8);
  let at = info.writeBigUInt64LE(BigInt(name.length));
  at += name.copy(info, at);
  at = info.writeUInt32LE(tensor.shape.length, at);
  for (const side of tensor.shape.toReversed()) at = info.writeBigUInt64LE(BigInt(side), at);
  at = info.writeUInt32LE(tensor.quantized ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32, at);
  info.writeBigUInt64LE(BigInt(offset), at);
  return info;
}

function header(metadata: Metadata, tensors: GgufTensor[]): Buffer {
  const fields = {
    version: { value: 3, type: GGUFValueType.UINT32 },
    tensor_count: { value: BigInt(tensors.length), type: GGUFValueType.UINT64 },
    ...Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, typed(value)])),
  } as Parameters<typeof serializeGgufMetadata>[0];
  // The padding belongs after the tensors' descriptions, which the library does not write.
  const parts = [serializeGgufMetadata(fields, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    parts.push(describeTensor(tensor, offset));
    offset += storedBytes(tensor) + padding(storedBytes(tensor));
  }
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat(parts, length + padding(length));
}

/** The bytes of a GGUF file, a piece at a time, so that memory does not grow with the model. */
export async function* ggufBytes(metadata: Metadata, tensors: GgufTensor[]): AsyncGenerator<Uint8Array> {
  yield header(metadata, tensors);
  for (const tensor of tensors) {
    for await (const values of tensor.values()) {
      yield tensor.quantized ? quantizeQ8(values) : new Uint8Array(values.buffer);
    }
    yield new Uint8Array(padding(storedBytes(tensor)));
  }
}
