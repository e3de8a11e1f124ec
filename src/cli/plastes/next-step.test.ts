import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { quote, runCommand } from './next-step.ts';

test.runIf(process.platform !== 'win32')('a shell reads a quoted text back unchanged', () => {
  const texts = ['plain', 'two words', `it's "so"`, '$HOME `pwd` \\ !', '* ~ # ; &', '=x', ''];
  const script = `printf '%s\\n' ${texts.map((text) => quote(text)).join(' ')}`;
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(`${texts.join('\n')}\n`);
});

test('on Windows, nothing is left for a shell to expand', () => {
  expect(quote('pay $5 to %USER% "now"', 'win32')).toBe('"pay 5 to USER now"');
});

test.each([
  ['From: a@example.org\nSubject: Late\n\nWhere is it?', undefined, 'muster run desk "Subject: Late"'],
  ['-5 degrees', 'ollama/small', 'muster run desk --model ollama/small -- "-5 degrees"'],
  [undefined, undefined, 'muster run desk "Your input here"'],
])('the command for %j', (input, model, command) => {
  expect(runCommand('desk', input, model)).toBe(command);
});
