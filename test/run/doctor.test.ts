import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test('names the model and why, and never shows its key', async () => {
  const run = await sandbox().muster(['doctor'], { env: { ANTHROPIC_API_KEY: 'a-very-secret-value' } });
  expect(run).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/✓ Model +anthropic\/.*ANTHROPIC_API_KEY/),
  });
  expect(run.stdout).not.toContain('a-very-secret-value');
});

test('says what is wrong and how to mend it', async () => {
  const box = sandbox({ 'agents/good.yaml': 'name: good\ninstruction: x', 'agents/bad.yaml': 'name: bad' });
  const { code, json } = await box.muster(['doctor', '--json'], {
    env: { MUSTER_MODEL: 'anthropic/some-model' },
  });
  const check = (name: string) => json.checks.find((entry) => entry.name === name);
  expect(code).toBe(1);
  expect(check('Project')).toMatchObject({ status: 'warning', hint: 'See `muster validate bad`.' });
  expect(JSON.stringify(check('Model'))).toContain('ANTHROPIC_API_KEY');
});

test('goes on past broken settings', async () => {
  const box = sandbox();
  box.write({ [join(box.home, 'settings.yaml')]: 'modle: x' });
  expect((await box.muster(['doctor'])).stdout).toMatch(/✗ Settings[\s\S]*Embedded runtime/);
});
