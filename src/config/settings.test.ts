import { expect, test } from 'vitest';
import { sandbox } from '../../test/support/sandbox.ts';
import { readSettings } from './settings.ts';

const read = (text: string) => readSettings(sandbox({ 'settings.yaml': text }).dir);

test('no file and an empty file both mean no settings', () => {
  expect(readSettings(sandbox().dir)).toEqual({});
  expect(read('# later\n')).toEqual({});
});

test('settings are read', () => {
  expect(read('model: ollama/qwen3\nhistory: no\nprices: { openai/x: { input: 0.5, output: 2 } }')).toEqual({
    model: 'ollama/qwen3',
    history: false,
    prices: { 'openai/x': { input: 0.5, output: 2 } },
  });
});

test('a typo and a newer format are refused with the remedy', () => {
  expect(() => read('modle: ollama/qwen3')).toThrow(/settings\.yaml:1:1.*Did you mean `model`/);
  expect(() => read('format: 2')).toThrow(/Update/);
});
