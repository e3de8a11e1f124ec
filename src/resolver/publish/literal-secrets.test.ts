import { expect, test } from 'vitest';
import { findLiteralSecrets } from './literal-secrets.ts';

const linesIn = (text: string, file = 'a.yaml') =>
  findLiteralSecrets(file, Buffer.from(text), ['of-this-machine']).map(({ line }) => line);

test.each([
  'llm: { apiKey: hunter2 }',
  'env: { DB_PASSWORD: hunter2 }',
  'env: { TOKEN: "${TOKEN:-hunter2}" }',
  'env: [TOKEN=hunter2]',
  'headers: { Authorization: Bearer hunter2 }',
  'args: [--api-key, hunter2]',
  'command: [tool, --token=hunter2]',
  'url: https://example.com/?api_key=hunter2',
  'instruction: Use postgres://app:hunter2@db/shop',
  `# sk-${'a1'.repeat(12)}`,
  '# -----BEGIN RSA PRIVATE KEY-----',
  'note: of-this-machine',
])('%s is a secret', (line) => {
  expect(linesIn(`name: a\n${line}`)).toEqual([2]);
});

test.each([
  'llm: { apiKey: $OPENAI_API_KEY }',
  'model: { api_key: none }',
  'env: { TOKEN: "${{ secrets.TOKEN }}", MAX_TOKENS: 100, TOKEN_FILE: ./token }',
  'headers: { Authorization: "Bearer ${TOKEN}", Accept: text/plain }',
  'command: [tool, --key, "{key}"]',
  'output_key: summary',
  'token_key: OPENAI_API_KEY',
  'instruction: As in postgres://user:password@host/db',
])('%s is none', (line) => {
  expect(linesIn(line)).toEqual([]);
});

test("front matter is settings, and a Markdown file's body is not", () => {
  expect(linesIn('---\nenv: { TOKEN: hunter2 }\n---\napi_key: example', 'a.md')).toEqual([2]);
});
