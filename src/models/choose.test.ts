import { describe, expect, test } from 'vitest';
import { chooseModel } from './choose.ts';

const GPU_BOX = { provider: 'ollama', name: 'big', base_url: 'http://gpu.test', api_key: '${GPU_KEY}' };

function nameOf(...args: Parameters<typeof chooseModel>) {
  const { provider, name } = chooseModel(...args);
  return `${provider}/${name}`;
}

test('each source gives way to the one before it', () => {
  const files = ['openai/parent', 'openai/child'];
  const preferred = 'openai/settings';
  const key = { GEMINI_API_KEY: 'set', OPENAI_API_KEY: ' ' };
  const env = { ...key, MUSTER_MODEL: 'openai/variable' };
  expect(nameOf(files, { override: 'openai/flag', preferred }, env)).toBe('openai/flag');
  expect(nameOf(files, { preferred }, env)).toBe('openai/child');
  expect(nameOf([], { preferred }, env)).toBe('openai/variable');
  expect(nameOf([], { preferred }, key)).toBe('openai/settings');
  expect(chooseModel([], {}, key)).toMatchObject({ provider: 'google', why: 'GEMINI_API_KEY is set' });
  expect(chooseModel([], {}, { MUSTER_MODEL: '' })).toMatchObject({ provider: 'local', name: undefined });
});

test('a name is split at its first slash, unless the provider is given', () => {
  const expected = { provider: 'openrouter', name: 'maker/model:free' };
  expect(chooseModel(['openrouter/maker/model:free'], {}, {})).toMatchObject(expected);
  expect(chooseModel([expected], {}, {})).toMatchObject(expected);
  expect(chooseModel(['local//models/a.gguf'], {}, {}).name).toBe('/models/a.gguf');
});

test('variables expand in a name, but only in the one that wins', () => {
  expect(nameOf(['${UNSET}', '${MODEL:-ollama/small}'], {}, {})).toBe('ollama/small');
  expect(nameOf(['${UNSET}'], { override: 'ollama/small' }, {})).toBe('ollama/small');
  expect(() => chooseModel(['${UNSET}'], {}, {})).toThrow(/UNSET.*model\.name/);
});

describe('a map that names no model', () => {
  test('adjusts the inherited one', () => {
    expect(chooseModel([GPU_BOX, { temperature: 0 }], {}, {})).toMatchObject({ ...GPU_BOX, temperature: 0 });
    expect(chooseModel([{ temperature: 0 }], {}, { MUSTER_MODEL: 'ollama/small' })).toMatchObject({
      name: 'small',
      temperature: 0,
    });
  });

  test('does not take the inherited key to its own endpoint', () => {
    const chosen = chooseModel([{ base_url: 'http://other.test' }], { preferred: GPU_BOX }, {});
    expect(chosen).toMatchObject({ name: 'big', api_key: undefined, isFileEndpoint: true });
  });
});

test("a sub-agent that names a model has none of its parent's settings", () => {
  const { base_url, api_key, temperature } = chooseModel(
    [{ ...GPU_BOX, temperature: 1 }, 'ollama/small'],
    {},
    {},
  );
  expect([base_url, api_key, temperature]).toEqual([undefined, undefined, undefined]);
});

test("a model that is only named connects as the user's settings do for that provider", () => {
  expect(chooseModel(['ollama/small'], { preferred: GPU_BOX }, {})).toMatchObject({
    ...GPU_BOX,
    name: 'small',
    isFileEndpoint: false,
  });
  const own = { name: 'ollama/small', base_url: 'http://other.test' };
  expect(chooseModel([own], { preferred: GPU_BOX }, {}).api_key).toBeUndefined();
});

describe('--model', () => {
  const file = [{ ...GPU_BOX, temperature: 0, context_tokens: 9 }];

  test("keeps the file's tuning and leaves another provider's connection", () => {
    const { base_url, api_key, context_tokens, temperature } = chooseModel(
      file,
      { override: 'openai/x' },
      {},
    );
    expect([base_url, api_key, context_tokens, temperature]).toEqual([undefined, undefined, undefined, 0]);
  });

  test("keeps the same provider's connection, unless a variable gives the endpoint", () => {
    const user = { override: 'ollama/small' };
    expect(chooseModel(file, user, {})).toMatchObject({ ...GPU_BOX, name: 'small', isFileEndpoint: true });
    expect(chooseModel(file, user, { OLLAMA_HOST: 'mine.test' }).base_url).toBeUndefined();
  });
});
