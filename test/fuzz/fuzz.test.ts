import { randomInt } from 'node:crypto';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { inputsLike } from './inputs.ts';
import { startRunner } from './runner.ts';
import { TARGETS } from './targets.ts';

const USUAL_RUNS = 100;
const SECONDS = Number(process.env.MUSTER_FUZZ_SECONDS ?? 0);
const REPEAT = process.env.MUSTER_FUZZ_REPEAT;
const IS_SEARCH = Boolean(SECONDS || REPEAT);

/** In a search, enough to show quadratic time, and to overflow the stack as spread arguments. */
const LONG = IS_SEARCH ? 250_000 : 2000;
/** `npm test` shares its machine, so only a search takes a slow answer for a hang. */
const runner = startRunner(IS_SEARCH ? 10 : 50);
afterAll(runner.stop);

/** Each number stands for one input. */
function* draws(runs = USUAL_RUNS): Generator<number> {
  if (REPEAT) yield Number(REPEAT);
  else if (!SECONDS) yield* fc.sample(fc.nat(), { seed: 1, numRuns: runs, unbiased: true });
  else for (const end = Date.now() + SECONDS * 1000; Date.now() < end;) yield randomInt(2 ** 31);
}

/** Writes each long repetition once, with its count. */
function abridged(text: string): string {
  return JSON.stringify(text).replace(
    /(.{1,400}?)\1{99,}/g,
    (run, part) => `⟨${part} × ${run.length / part.length}⟩`,
  );
}

// An input is at most four edits from a sound one, so a failure needs no shrinking.
test.for(Object.keys(TARGETS))('%s', { timeout: (SECONDS + 120) * 1000 }, async (name) => {
  const inputs = inputsLike(TARGETS[name].seeds, LONG);
  for (const seed of draws(TARGETS[name].runs)) {
    const [text] = fc.sample(inputs, { seed, numRuns: 1, unbiased: true });
    const fault = await runner.faultOf(name, text);
    if (!fault) continue;
    const repeat = `${IS_SEARCH ? `MUSTER_FUZZ_REPEAT=${seed} ` : ''}npm test -- test/fuzz/fuzz -t "^${name}$"`;
    expect.fail(`${fault}\n\nInput: ${abridged(text)}\nRepeat: ${repeat}`);
  }
});
