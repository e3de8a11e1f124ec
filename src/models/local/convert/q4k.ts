// Q4_K stores 256 values as 8 groups of 32. A value is `step * level - offset`, with a level of 4 bits and
// its group's step and offset. Those are 6-bit multiples of two 16-bit floats that the block shares.
import { floatToHalf } from './quantize.ts';
import { halfToFloat } from './safetensors.ts';

export const Q4K_BLOCK_VALUES = 256;
export const Q4K_BLOCK_BYTES = 144;

const GROUPS = 8;
const GROUP_VALUES = 32;
const MAX_LEVEL = 15;
const MAX_MULTIPLE = 63;
/** Where the parts of a block start, after its two floats. */
const MULTIPLES_AT = 4;
const LEVELS_AT = 16;

/** One number of each kind for each group of a block. */
interface Scales<List> {
  steps: List;
  offsets: List;
}

/** Spreads the levels over a group's range, and then fits the step and the offset to them by least squares. */
function fitGroup(values: Float32Array, from: number, fitted: Scales<Float64Array>, group: number): void {
  const end = from + GROUP_VALUES;
  // An offset is never negative, so the range starts at zero or below.
  let lowest = 0;
  let highest = -Infinity;
  for (let index = from; index < end; index++) {
    const value = values[index] ?? 0;
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  const step = (highest - lowest) / MAX_LEVEL;
  fitted.steps[group] = step;
  fitted.offsets[group] = -lowest;
  if (step === 0) return;

  const perStep = 1 / step;
  let levelSum = 0;
  let squareSum = 0;
  let valueSum = 0;
  let productSum = 0;
  for (let index = from; index < end; index++) {
    const value = values[index] ?? 0;
    const level = ((value - lowest) * perStep + 0.5) | 0;
    levelSum += level;
    squareSum += level * level;
    valueSum += value;
    productSum += value * level;
  }
  const determinant = GROUP_VALUES * squareSum - levelSum * levelSum;
  const intercept = (squareSum * valueSum - levelSum * productSum) / determinant;
  if (determinant > 0 && intercept <= 0) {
    fitted.steps[group] = (GROUP_VALUES * productSum - valueSum * levelSum) / determinant;
    fitted.offsets[group] = -intercept;
  }
}

/** Writes the 16-bit unit in which 6 bits reach the largest number, fills `multiples`, and gives the unit. */
function writeUnit(numbers: Float64Array, multiples: Uint8Array, output: Uint8Array, at: number): number {
  let largest = 0;
  for (let group = 0; group < GROUPS; group++) largest = Math.max(largest, numbers[group] ?? 0);
  const half = floatToHalf(largest / MAX_MULTIPLE);
  output[at] = half & 0xff;
  output[at + 1] = half >> 8;
  const unit = halfToFloat(half);
  for (let group = 0; group < GROUPS; group++) {
    multiples[group] = unit ? Math.min(MAX_MULTIPLE, Math.round((numbers[group] ?? 0) / unit)) : 0;
  }
  return unit;
}

/** The first four groups get a byte for each number, whose spare bits hold the top of the last four's. */
function writeMultiples({ steps, offsets }: Scales<Uint8Array>, output: Uint8Array, at: number): void {
  for (let group = 0; group < GROUPS / 2; group++) {
    const laterStep = steps[group + 4] ?? 0;
    const laterOffset = offsets[group + 4] ?? 0;
    output[at + group] = (steps[group] ?? 0) | ((laterStep >> 4) << 6);
    output[at + 4 + group] = (offsets[group] ?? 0) | ((laterOffset >> 4) << 6);
    output[at + 8 + group] = (laterStep & 0xf) | ((laterOffset & 0xf) << 4);
  }
}

function nearestLevel(steps: number): number {
  const level = (steps + 0.5) | 0;
  return level < 0 ? 0 : level > MAX_LEVEL ? MAX_LEVEL : level;
}

const inverse = (step: number): number => (step ? 1 / step : 0);

export function quantizeQ4K(values: Float32Array): Uint8Array {
  const output = new Uint8Array((values.length / Q4K_BLOCK_VALUES) * Q4K_BLOCK_BYTES);
  const fitted = { steps: new Float64Array(GROUPS), offsets: new Float64Array(GROUPS) };
  const multiples = { steps: new Uint8Array(GROUPS), offsets: new Uint8Array(GROUPS) };
  for (let from = 0, to = 0; from < values.length; from += Q4K_BLOCK_VALUES, to += Q4K_BLOCK_BYTES) {
    for (let group = 0; group < GROUPS; group++) fitGroup(values, from + group * GROUP_VALUES, fitted, group);
    const stepUnit = writeUnit(fitted.steps, multiples.steps, output, to);
    const offsetUnit = writeUnit(fitted.offsets, multiples.offsets, output, to + 2);
    writeMultiples(multiples, output, to + MULTIPLES_AT);

    // Levels are chosen again, for the scales as they were rounded. Two groups share 32 bytes.
    for (let group = 0; group < GROUPS; group += 2) {
      const perLowStep = inverse(stepUnit * (multiples.steps[group] ?? 0));
      const perHighStep = inverse(stepUnit * (multiples.steps[group + 1] ?? 0));
      const lowOffset = offsetUnit * (multiples.offsets[group] ?? 0);
      const highOffset = offsetUnit * (multiples.offsets[group + 1] ?? 0);
      const first = from + group * GROUP_VALUES;
      const at = to + LEVELS_AT + (group >> 1) * GROUP_VALUES;
      for (let index = 0; index < GROUP_VALUES; index++) {
        const low = nearestLevel(((values[first + index] ?? 0) + lowOffset) * perLowStep);
        const high = nearestLevel(((values[first + GROUP_VALUES + index] ?? 0) + highOffset) * perHighStep);
        output[at + index] = low | (high << 4);
      }
    }
  }
  return output;
}
