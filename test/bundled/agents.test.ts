import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';
import { sandbox } from '../support/sandbox.ts';

const REGISTRY = join(packageRoot(), 'registry');

test.each(readdirSync(REGISTRY))(
  '%s installs, is valid with no warning, and has a README and tests',
  async (name) => {
    const box = sandbox();
    const [{ valid, diagnostics, agent, file }] = (await box.muster(['validate', name, '--json'])).json;
    expect([valid, diagnostics, agent.name]).toEqual([true, [], name]);
    expect(agent.tests.length).toBeGreaterThan(0);
    expect(file).toContain(box.home);
    expect(existsSync(join(box.home, 'agents', name, 'README.md'))).toBe(true);
  },
);

test('triage-agent brings its sub-agents, and escalates a threat with no call to route it', async () => {
  const box = sandbox();
  const model = await box.model(['We are sorry.']);
  const { json } = await box.muster([
    '-a',
    'triage-agent',
    'My LAWYER will write about this invoice.',
    '--json',
  ]);
  expect(json.delegated_to).toEqual(['escalation']);
  expect(model.requests[0].system).toContain('A person has to take');
});
