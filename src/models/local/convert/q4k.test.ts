import fc from 'fast-check';
import { expect, it } from 'vitest';
import { quantizeQ4K } from './q4k.ts';
import { halfToFloat } from './safetensors.ts';

/** As llama.cpp reads one block. */
function decode(block: Uint8Array): number[] {
  const view = new DataView(block.buffer);
  const [stepUnit, offsetUnit] = [0, 2].map((at) => halfToFloat(view.getUint16(at, true)));
  const packed = (index: number) => block[4 + index]!;
  return Array.from({ length: 256 }, (_, index) => {
    const group = index >> 5;
    const step = group < 4 ? packed(group) & 63 : (packed(group + 4) & 15) | ((packed(group - 4) >> 6) << 4);
    const offset =
      group < 4 ? packed(group + 4) & 63 : (packed(group + 4) >> 4) | ((packed(group) >> 6) << 4);
    const level = (block[16 + 32 * (group >> 1) + (index % 32)]! >> (4 * (group % 2))) & 15;
    return stepUnit! * step * level - offsetUnit! * offset;
  });
}

/** What Q4_0, which is of the same size, makes of the values. */
function throughQ40(values: number[]): number[] {
  return values.map((value, index) => {
    const group = values.slice(index & ~31, (index & ~31) + 32);
    const step = group.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a)) / -8;
    return Math.min(7, Math.round(value / step)) * step;
  });
}

const throughQ4K = (values: number[]) => decode(quantizeQ4K(Float32Array.from(values)));
const distance = (a: number[], b: number[]) => Math.hypot(...a.map((value, index) => value - b[index]!));

/** Bell-shaped, as weights are, at the sizes that weights have. */
const weights = fc
  .tuple(
    fc.array(fc.noBias(fc.integer({ min: -1000, max: 1000 })), { minLength: 1024, maxLength: 1024 }),
    fc.constantFrom(0.01, 0.1, 1, 10),
  )
  .map(([draws, size]) =>
    Array.from({ length: 256 }, (_, index) =>
      draws.slice(4 * index, 4 * index + 4).reduce((a, b) => a + b),
    ).map((sum) => (size * sum) / 1000),
  );

it('keeps a block of weights within a tenth of its size', () => {
  const property = fc.property(
    weights,
    (values) => distance(throughQ4K(values), values) < 0.1 * Math.hypot(...values),
  );
  fc.assert(property, { seed: 1 });
});

it('loses less than Q4_0', () => {
  const blocks = fc.sample(weights, { seed: 1, numRuns: 50 });
  const error = (through: typeof throughQ4K) =>
    blocks.reduce((sum, values) => sum + distance(through(values), values) / Math.hypot(...values), 0);
  expect(error(throughQ4K)).toBeLessThan(0.95 * error(throughQ40));
});

it('keeps every value within a step of the widest group, whatever the values', () => {
  const blocks = fc.float32Array({ minLength: 256, maxLength: 256, min: -50, max: 50, noNaN: true });
  const property = fc.property(blocks, (block) => {
    const values = [...block];
    const step = (Math.max(...values) - Math.min(0, ...values)) / 15;
    return throughQ4K(values).every((value, index) => Math.abs(value - values[index]!) <= step + 1e-4);
  });
  fc.assert(property, { seed: 1 });
});

it.each([0, 0.5, -0.5])('keeps a block in which every value is %d', (value) => {
  for (const kept of throughQ4K(Array(256).fill(value))) expect(kept).toBeCloseTo(value, 3);
});
