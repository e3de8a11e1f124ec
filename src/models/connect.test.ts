// Nothing here sends a request.
import { describe, expect, test } from 'vitest';
import type { ModelChoice } from '../core/agent-config.ts';
import type { Environment } from '../core/variables.ts';
import { chooseModel } from './choose.ts';
import { connect } from './connect.ts';

function fromFile(choice: ModelChoice, env: Environment = {}) {
  return connect(chooseModel([choice], {}, env), env);
}

function errorWith(code: string, message: RegExp, hint: RegExp) {
  return expect.objectContaining({
    code,
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
}

test.each([
  ['openai', 'OPENAI_API_KEY'],
  ['anthropic', 'ANTHROPIC_API_KEY'],
  ['google', 'GEMINI_API_KEY'],
  ['openrouter', 'OPENROUTER_API_KEY'],
])('%s takes its key from %s, and names it when it is missing', (provider, variable) => {
  const connection = fromFile(`${provider}/x`, { [variable]: ' pasted\r\n' });
  expect(connection).toMatchObject({ key: { value: 'pasted' }, isDefaultEndpoint: true });
  expect(() => fromFile(`${provider}/x`)).toThrow(
    errorWith('model_unavailable', RegExp(variable), /--model/),
  );
});

test.each([
  ['ollama', 'OLLAMA_HOST', '', 'http://127.0.0.1:11434/'],
  ['ollama', 'OLLAMA_HOST', '0.0.0.0', 'http://127.0.0.1:11434/'],
  ['ollama', 'OLLAMA_HOST', ':9000', 'http://127.0.0.1:9000/'],
  ['ollama', 'OLLAMA_HOST', 'gpu.test', 'http://gpu.test:11434/'],
  ['ollama', 'OLLAMA_HOST', '[::1]:9000', 'http://[::1]:9000/'],
  ['ollama', 'OLLAMA_BASE_URL', 'https://gpu.test/v1/', 'https://gpu.test/'],
  ['anthropic', 'ANTHROPIC_BASE_URL', 'https://gate.test/claude/', 'https://gate.test/claude/v1'],
  ['anthropic', 'ANTHROPIC_BASE_URL', 'https://gate.test/v1', 'https://gate.test/v1'],
  ['google', 'GOOGLE_GEMINI_BASE_URL', 'https://gate.test?team=a', 'https://gate.test/v1beta?team=a'],
])('%s with %s=%s is at %s', (provider, variable, value, expected) => {
  expect(fromFile(`${provider}/x`, { [variable]: value }).endpoint.href).toBe(expected);
});

describe("the user's key", () => {
  const env = { OPENAI_API_KEY: 'mine' };
  const elsewhere = { name: 'openai/x', base_url: 'https://other.test/v1' };

  test('does not go to an endpoint that an agent file chose', () => {
    const { key } = fromFile(elsewhere, env);
    expect(key.value).toBeUndefined();
    expect(key.advice.hint).toContain('api_key: ${OPENAI_API_KEY}');
    expect(connect(chooseModel([elsewhere], { override: 'openai/y' }, env), env).key.value).toBeUndefined();
  });

  test('goes there when the file names it', () => {
    expect(fromFile({ ...elsewhere, api_key: '${OPENAI_API_KEY}' }, env).key.value).toBe('mine');
  });

  test('goes to an endpoint that the user chose', () => {
    expect(fromFile(elsewhere, { ...env, OPENAI_BASE_URL: 'https://other.test/v1/' }).key.value).toBe('mine');
    expect(connect(chooseModel([], { preferred: elsewhere }, env), env).key.value).toBe('mine');
  });
});

test.each<[ModelChoice, string, RegExp, RegExp]>([
  ['gpt-4o', 'usage', /"gpt-4o", from the agent file/, /provider\/model/],
  ['antropic/x', 'usage', /no known provider/, /anthropic\/x/],
  ['gemini/x', 'usage', /no known provider/, /google\/x/],
  ['constructor/x', 'usage', /no known provider/, /provider\/model/],
  ['ollama/', 'usage', /No model is named/, /ollama\/<model>/],
  ['openai-compatible/x', 'usage', /no endpoint/, /base_url/],
  [{ name: 'openai/x', base_url: 'localhost:8080' }, 'usage', /model\.base_url/, /in full/],
  [{ name: 'openai/x', api_key: '“quoted”' }, 'usage', /model\.api_key/, /Copy it again/],
  [{ name: 'openai/x', api_key: '${TOKEN}' }, 'missing_variable', /TOKEN.*model\.api_key/, /Set TOKEN/],
  [{ name: 'openai/x', base_url: '${WHERE}' }, 'missing_variable', /WHERE.*model\.base_url/, /Set WHERE/],
])('%j is refused with a remedy', (choice, code, message, hint) => {
  expect(() => fromFile(choice)).toThrow(errorWith(code, message, hint));
});
