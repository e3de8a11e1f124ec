import { expect, test } from 'vitest';
import { surprise } from './statistics.ts';

test("surprise agrees with Fisher's exact test", () => {
  // The lady tasting tea: all four cups right is 1 chance in 70, and three or more is 17.
  expect(surprise({ hits: 0, of: 4 }, { hits: 4, of: 4 })).toBeCloseTo(Math.log10(70));
  expect(surprise({ hits: 1, of: 4 }, { hits: 3, of: 4 })).toBeCloseTo(Math.log10(70 / 17));
  expect(surprise({ hits: 3, of: 4 }, { hits: 1, of: 4 })).toBe(0);
});
