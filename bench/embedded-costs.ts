// What a grammar costs the embedded model, and what a saved prefix spares it.
//
//   npm run bench -- embedded-costs [model, as after local/]
import { randomUUID } from 'node:crypto';
import type { ModelRequest } from '../src/core/model.ts';
import { SMOLLM3 } from '../src/models/local/known-models.ts';
import { createLocalModels } from '../src/models/local/local-models.ts';
import { openWorkspace } from '../src/system/workspace.ts';
import { printResults } from './support/generating.ts';
import { median } from './support/measure.ts';

const ROUNDS = 3;
const TEXT = { type: 'string' };
const PERSON = { type: 'object', properties: { name: TEXT, born: { type: 'integer' }, known_for: TEXT } };
const schema = { ...PERSON, required: Object.keys(PERSON.properties) };
const name = process.argv[2] ?? SMOLLM3.source.repo;
const { signal } = new AbortController();

/** As one command would: the model is loaded anew, and only the calls are timed. */
async function inACommand<T>(
  work: (timed: (request: ModelRequest) => Promise<[number, number]>) => Promise<T>,
): Promise<T> {
  const models = createLocalModels(openWorkspace({}));
  const model = await models.open(name, {}, signal);
  const result = await work(async (request) => {
    const started = performance.now();
    const { usage } = await model.generate(request, () => {}, signal);
    return [performance.now() - started, usage.output_tokens];
  });
  await models.close();
  return result;
}

const system = `${randomUUID()}. ${'Be exact, and answer as briefly as you can. '.repeat(24)}`;
const oneWord = { system, messages: [{ role: 'user' as const, text: 'Hello' }], tools: [], answerTokens: 1 };
const [unsaved] = await inACommand((timed) => timed(oneWord));

await inACommand(async (timed) => {
  const [saved] = await timed(oneWord);
  const text = `Describe Ada Lovelace as JSON alone, matching this JSON Schema:\n${JSON.stringify(schema)}`;
  const free = { system, messages: [{ role: 'user' as const, text }], tools: [] };
  await timed({ ...free, answerTokens: 1 });
  const ratios: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [freeMs, freeTokens] = await timed(free);
    const [heldMs, heldTokens] = await timed({ ...free, schema });
    ratios.push(heldMs / heldTokens / (freeMs / freeTokens));
  }
  printResults({
    'Time to the first token with a saved prefix, against without': (saved / unsaved).toFixed(2),
    'Time a token under a grammar, against without': median(ratios).toFixed(2),
  });
});
