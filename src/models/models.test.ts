import { expect, test } from 'vitest';
import { openWorkspace } from '../system/workspace.ts';
import { createModels } from './models.ts';

test.each([
  [{}, false, 'local'],
  [{ MUSTER_MODEL: 'local/light' }, false, 'local/light'],
  [{ MUSTER_MODEL: 'local/big.gguf' }, true, 'local/big.gguf'],
  [{ MUSTER_MODEL: 'openrouter' }, true, 'openrouter/openrouter/auto'],
  [{ GOOGLE_API_KEY: 'set' }, true, 'google/gemini-flash-latest'],
])('with %j, a capable model is chosen: %s', (env, isChosen, name) => {
  const models = createModels(openWorkspace({ env }));
  expect([models.isChosen(), models.describeDefault().name]).toEqual([isChosen, name]);
});

test('agents with the same choices share a model', async () => {
  const models = createModels(openWorkspace({ env: {} }));
  const open = (name: string) => models.open([name], new AbortController().signal);
  const [first, second, other] = await Promise.all([open('ollama/a'), open('ollama/a'), open('ollama/b')]);
  expect(second).toBe(first);
  expect(other.traits).toMatchObject({ name: 'ollama/b', decides: true });
});
