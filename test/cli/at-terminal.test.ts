import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

/** A project whose commands take their pipes for a terminal, which needs no pseudo-terminal on any platform. */
function atTerminal(files: Record<string, string>) {
  const box = sandbox({
    ...files,
    'terminal.cjs': 'process.stdin.isTTY = process.stderr.isTTY = true; process.stdin.setRawMode = () => {};',
  });
  box.env.NODE_OPTIONS = '--require ./terminal.cjs';
  return box;
}

test('an approval shows the characters that would hide what is approved, and Enter refuses', async () => {
  const box = atTerminal({ 'agent.yml': 'name: a\ninstruction: Write.\ntools: [write_file]' });
  await box.model([{ calls: [['write_file', { path: 'out.txt', content: 'a\u202eb\u0085c' }]] }, 'Refused.']);
  const run = box.muster(['run', './agent.yml', 'go'], { input: null });
  run.child.stderr.on('data', (text: string) => {
    if (text.includes('do not ask again')) run.child.stdin.end('\r');
  });
  const { code, stderr } = await run;
  expect(code, stderr).toBe(0);
  expect(stderr).toContain('"a\\u{202e}b\\u{85}c"');
  expect(existsSync(box.path('out.txt'))).toBe(false);
});

test('--report with no input is refused, since a chat writes no report', async () => {
  const box = atTerminal({
    'agents/a.yaml': 'name: a\ninstruction: Review.',
    'agents/p.yaml': 'kind: panel\nname: p\nmembers: [a]',
  });
  await box.model([]);
  expect(await box.muster(['run', 'p', '--report', 'r.md'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There is no input for p.'),
  });
});
