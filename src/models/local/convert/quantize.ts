export const Q8_BLOCK_VALUES = 32;
export const Q8_BLOCK_BYTES = 34;

/** The nearest 16-bit float to a number that is not negative. */
export function floatToHalf(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  // The leading 1 of a normal number, and a fraction that rounds up, both carry into the exponent.
  return Math.min(0x7bff, ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent)));
}

/** Q8_0: for each 32 values, a 16-bit scale and then 32 signed bytes. */
export function quantizeQ8(values: Float32Array): Uint8Array {
  const output = new Int8Array((values.length / Q8_BLOCK_VALUES) * Q8_BLOCK_BYTES);
  const view = new DataView(output.buffer);
  for (let from = 0, to = 0; from < values.length; from += Q8_BLOCK_VALUES, to += Q8_BLOCK_BYTES) {
    let largest = 0;
    for (let index = 0; index < Q8_BLOCK_VALUES; index++) {
      largest = Math.max(largest, Math.abs(values[from + index] ?? 0));
    }
    view.setUint16(to, floatToHalf(largest / 127), true);
    const factor = largest === 0 ? 0 : 127 / largest;
    for (let index = 0; index < Q8_BLOCK_VALUES; index++) {
      output[to + 2 + index] = Math.floor((values[from + index] ?? 0) * factor + 0.5);
    }
  }
  return new Uint8Array(output.buffer);
}
