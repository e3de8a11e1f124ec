import fc from 'fast-check';
import { expect, it } from 'vitest';
import { floatToHalf, quantizeQ8 } from './quantize.ts';
import { halfToFloat } from './safetensors.ts';

it('knows the 16-bit floats', () => {
  expect([0, 2 ** -24, 1, 1.5, 65_504, 1e9].map(floatToHalf)).toEqual([0, 1, 0x3c00, 0x3e00, 0x7bff, 0x7bff]);
  expect(halfToFloat(0xc000)).toBe(-2);
  const all = Array.from({ length: 0x7c00 }, (_, bits) => bits);
  expect(all.filter((bits) => floatToHalf(halfToFloat(bits)) !== bits)).toEqual([]);
});

it('keeps each value within about half a step of its block', () => {
  const blocks = fc.float32Array({ minLength: 64, maxLength: 64, min: -50, max: 50, noNaN: true });
  const property = fc.property(blocks, (values) => {
    const view = new DataView(quantizeQ8(values).buffer);
    return values.every((value, index) => {
      const block = 34 * Math.floor(index / 32);
      const step = halfToFloat(view.getUint16(block, true));
      return Math.abs(view.getInt8(block + 2 + (index % 32)) * step - value) <= 0.6 * step + 1e-5;
    });
  });
  fc.assert(property, { seed: 1 });
});
