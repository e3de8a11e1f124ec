import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandLine } from './command.ts';

const parameters = { a: {}, b: {}, size: { default: 5 }, order: { enum: ['-r'] } };
const line = (templates: string[], args = {}) =>
  commandLine(templates, { env: { V: '{a}' }, parameters, args });

test('any value is exactly one argument, and is never read as a template', () => {
  const value = fc.string({ unit: fc.constantFrom('${V}', '{b}', ' ', '-', '"', '$&', '\n', 'x') });
  const property = fc.property(value, (a) => {
    expect(line(['run', '--a={a}', '--', '{a}', '${V}'], { a, b: 'B' })).toEqual([
      'run',
      `--a=${a}`,
      '--',
      a,
      '{a}',
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test('text cannot become an option, unless the author allowed it', () => {
  expect(() => line(['run', '{a}'], { a: '--force' })).toThrow('option');
  expect(() => line(['run', '{b}{a}.txt'], { a: '-f', b: '' })).toThrow('option');
  expect(line(['run', '{order}', '{a}'], { order: '-r', a: -3 })).toEqual(['run', '-r', '-3']);
});

test('a missing value takes its default, or leaves with its option', () => {
  expect(line(['run', '-l', '{a}', '--b', '{b}', '--a={a}', '{size}'])).toEqual(['run', '-l', '5']);
});

test('braces that name no parameter stay as they are, whatever the model sends', () => {
  expect(line(['awk', '{print}'], { print: 'x' })).toEqual(['awk', '{print}']);
});
