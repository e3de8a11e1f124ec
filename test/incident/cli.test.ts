import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { PanelOutput } from '../../src/core/findings.ts';
import { packageRoot } from '../../src/system/package.ts';
import { sandbox } from '../support/sandbox.ts';

const EXAMPLE = join(packageRoot(), 'examples', 'incident');
const RULES = ['log_agent', 'metrics_agent', 'trace_agent', 'commit_agent', 'config_agent'];

test('solves the example with no model, and draws it', async () => {
  const box = sandbox();
  const { json } = await box.muster([
    'run',
    'incident-agent',
    '-f',
    EXAMPLE,
    '--json',
    '--report',
    'report.html',
  ]);
  const output: PanelOutput = json.output;
  expect(output.findings[0]).toMatchObject({
    subject: 'payments',
    label: expect.stringContaining('9f2c41d'),
  });
  expect(output.members.map(({ name, status }) => [name, status])).toEqual(RULES.map((name) => [name, 'ok']));
  expect(json.usage).toMatchObject({ input_tokens: 0, output_tokens: 0 });
  expect(existsSync(join(box.home, 'models'))).toBe(false);

  const { source } = output.signals.find(({ kind, subject }) => kind === 'log' && subject === 'payments')!;
  expect(readFileSync(source.file, 'utf8').split('\n')[source.line! - 1]).toContain('pool exhausted');
  expect(box.read('report.html')).toMatch(/<svg[^]*Who calls whom|Who calls whom[^]*<svg/);
});

test('reads a gzipped log from a pipe', async () => {
  const input = gzipSync(readFileSync(join(EXAMPLE, 'app.log')));
  const { json } = await sandbox().muster(['run', 'incident-agent', '--json'], { input });
  expect(json.output.findings[0].subject).toBe('payments');
});

test('adds the model members and the synthesiser when a model is set', async () => {
  const box = sandbox();
  const finding = {
    label: 'payments: its pool is too small',
    description: 'Calls wait for it.',
    confidence: 0.9,
    severity: 'high',
    signals: ['sig_001'],
    subject: 'payments',
  };
  await box.model(({ system }) =>
    system.includes('Explain')
      ? 'Roll the pool back.'
      : { json: { findings: system.includes('commits') ? [finding] : [] } },
  );
  const { output } = (await box.muster(['run', 'incident-agent', '-f', EXAMPLE, '--json'])).json;
  expect(output.summary).toBe('Roll the pool back.');
  expect(output.findings[0].contributing_agents).toContain('change_analyst');
  expect(output.members).toHaveLength(RULES.length + 2);
});

test('passes its own tests', async () => {
  expect(await sandbox().muster(['test', 'incident-agent'])).toMatchObject({ code: 0 });
});

test('compares two folders of configuration that are given apart', async () => {
  const box = sandbox({ 'before/app.yaml': 'pool_size: 50\n', 'after/app.yaml': 'pool_size: 2\n' });
  const { stdout } = await box.muster(['run', 'incident-agent', '-f', 'before', '-f', 'after', '--json']);
  expect(stdout).toContain('pool_size went from 50 to 2');
});
