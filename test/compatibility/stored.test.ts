// What any release stored opens whole. When one of these fails, mend the reader and never the sample.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { loginFile } from '../../src/tools/mcp/oauth/store.ts';
import { CLI } from '../support/cli.ts';
import { eventually, receiver } from '../unattended/support.ts';
import { CRM, jsonOf, openSample, RELEASES, serveTriggers } from './samples.ts';

describe.each(RELEASES)('what %s stored', (release) => {
  test('agent files, a panel and a tool library keep every key, with no remark', async () => {
    const box = openSample(release);
    const files = [
      ...['support-ticket-router', 'clerk', 'lease-review'].map((name) => `agents/${name}/agent.yaml`),
      'agents/scribe.yaml',
    ];
    const verdicts = await jsonOf(box, 'validate', ...files, 'tool_library.yaml');
    expect(verdicts).toMatchObject([
      ...files.map((file) => ({ agent: parse(box.read(file)), diagnostics: [] })),
      { tools: ['lookup_order'], diagnostics: [] },
    ]);
    const { description, parameters } = parse(box.read('tool_library.yaml')).tools.lookup_order;
    expect(await jsonOf(box, 'tools', 'list')).toContainEqual(
      expect.objectContaining({ name: 'lookup_order', description, parameters, read_only: true }),
    );
  });

  test("the settings choose the agent and the model, and the agent's rule routes", async () => {
    const box = openSample(release);
    const model = await box.model(['Refunded.']);
    const { json } = await box.muster(['run', '--json'], {
      input: 'Subject: Billing error',
      env: { MUSTER_MODEL: undefined },
    });
    expect(json).toMatchObject({ agent: 'support-ticket-router', delegated_to: ['billing-agent'] });
    expect(model.requests[0].body.model).toBe('scripted');
  });

  test('the lockfile installs from the registry into an empty home', async () => {
    const box = openSample(release);
    rmSync(box.home, { recursive: true });
    await jsonOf(box, 'install', '--frozen');
    expect(await jsonOf(box, 'which', 'shop-agent')).toMatchObject({ version: '1.1.0', registry: 'team' });
    expect(await jsonOf(box, 'validate', 'shop-agent')).toMatchObject([{ valid: true }]);
  });

  test('the added registry offers both versions, and an install merges the edit', async () => {
    const box = openSample(release);
    expect(await jsonOf(box, 'search', '--registry', 'team')).toMatchObject([
      { name: 'shop-agent', version: '1.1.0', description: 'Says where an order is.' },
    ]);
    await jsonOf(box, 'install', 'shop-agent@1.0.0');
    expect(box.read(join(box.home, 'agents/shop-agent/agent.yaml'))).toMatch(/Say where[^]*# My edit/);
  });

  test('an installed agent runs on the earlier consent, and rolls back with no registry', async () => {
    const box = openSample(release);
    rmSync(box.path('registry'), { recursive: true });
    const model = await box.model([{ calls: [['lookup_order', { id: '9' }]] }, 'Shipped.']);
    await jsonOf(box, 'run', 'shop-agent', 'Where is order 9?');
    expect(model.requests[1].last).toContain('Order 9 has shipped.');
    expect(await jsonOf(box, 'rollback', 'shop-agent')).toMatchObject({ from: '1.1.0', to: '1.0.0' });
  });

  test('a bundled agent keeps its edit', async () => {
    const { path } = await jsonOf(openSample(release), 'which', 'default-agent');
    expect(readFileSync(path, 'utf8')).toContain('# My edit');
  });

  test('the history lists, shows and replays its runs', async () => {
    const box = openSample(release);
    await box.model([]);
    const runs = await jsonOf(box, 'runs');
    // Later samples begin with a trigger's run.
    expect(runs.slice(4)).toMatchObject(
      release === '0.1.0' ? [] : [{ agent: 'scribe', status: 'completed' }],
    );
    expect(runs.slice(0, 4)).toMatchObject([
      { agent: 'scribe', error_code: 'needs_approval' },
      { agent: 'lease-review', status: 'completed' },
      { agent: 'clerk', status: 'completed', follows: runs[3].run_id },
      { agent: 'clerk', status: 'completed', input_preview: 'Where is order 7?' },
    ]);
    const [, panel, thanks, question] = runs.map(({ run_id }: { run_id: string }) => run_id);

    const shown = await jsonOf(box, 'runs', 'show', question, '--events');
    expect(JSON.stringify(shown.events)).toContain('Order 7 has shipped.');
    expect(shown.cost).toBeGreaterThan(0);
    expect((await jsonOf(box, 'runs', 'replay', question)).output).toBe('It has shipped.');
    expect((await jsonOf(box, 'runs', 'replay', thanks)).output).toBe('You are welcome.');
    expect((await jsonOf(box, 'runs', 'replay', panel)).output.findings).toMatchObject([
      { label: 'Short notice', contributing_agents: [expect.any(String), expect.any(String)] },
    ]);
  });

  test('a run that waits for approval resumes, and a conversation goes on', async () => {
    const box = openSample(release);
    const model = await box.model(['Written.', 'Goodbye.']);
    const [waiting, , thanks] = await jsonOf(box, 'runs');

    expect(existsSync(box.path('note.txt'))).toBe(false);
    expect((await jsonOf(box, 'runs', 'resume', waiting.run_id, '--yes')).output).toBe('Written.');
    expect(box.read('note.txt')).toBe('Call Ann.');
    await jsonOf(box, 'runs', 'continue', thanks.run_id, 'Bye.');
    expect(JSON.stringify(model.requests[1].body.messages)).toMatch(
      /order 7.*shipped.*Thank you.*welcome.*Bye/,
    );
  });

  test('a batch goes on, and runs only the new row', async () => {
    const box = openSample(release);
    await box.model(['Third.']);
    const before = box.read('routed.csv');
    box.write({ 'tickets.csv': `${box.read('tickets.csv')}Subject: One more\n` });
    const tally = await jsonOf(box, 'batch', 'support-ticket-router', 'tickets.csv', '--out', 'routed.csv');
    expect(tally).toMatchObject({ completed: 3, reused: 2 });
    expect(box.read('routed.csv')).toContain(before);
  });

  test('a recording replays with no model', async () => {
    const box = openSample(release);
    await box.model([]);
    const result = await jsonOf(box, 'test', 'clerk', '--replay', 'clerk.tape.json');
    expect(result).toMatchObject({ passed: 1, failed: 0 });
  });

  test.skipIf(process.platform === 'win32')('a saved completion script still gets its answers', () => {
    const { dir, env } = openSample(release);
    const script = `muster() { "$NODE" "$CLI" "$@"; }; . ./completion.bash; _muster; echo "\${COMPREPLY[@]}"`;
    const typed = { COMP_LINE: 'muster run cle', COMP_POINT: '14', NODE: process.execPath, CLI };
    const reply = execFileSync('bash', ['-c', script], {
      cwd: dir,
      env: { ...process.env, ...env, ...typed },
    });
    expect(String(reply)).toBe('clerk\n');
  });
});

describe.each(RELEASES.slice(1))('what %s stored, in formats that 0.1.0 lacked', (release) => {
  test("a router's examples route", async () => {
    const box = openSample(release);
    await box.model(['Waived.']);
    expect((await jsonOf(box, 'run', 'sorter', 'A late fee')).delegated_to).toEqual(['billing-agent']);
  });

  test('a removed agent comes back', async () => {
    const box = openSample(release);
    await jsonOf(box, 'agents', 'restore', 'retired');
    expect(box.read('agents/retired.yaml')).toContain('Rest.');
  });

  test('a trigger delivers what was pending', async () => {
    const [box, helpdesk] = [openSample(release), await receiver()];
    await box.model([]);
    await serveTriggers(box, helpdesk.url);
    await eventually(() => expect(helpdesk.received[0].body).toContain('Seen.'));
  });

  test('a login keeps its tokens', () => {
    expect(loginFile(openSample(release).home, CRM).read()?.tokens).toMatchObject({
      access_token: expect.any(String),
      refresh_token: expect.any(String),
    });
  });

  test('saved telemetry names its cause', async () => {
    const box = openSample(release);
    rmSync(join(box.home, 'settings.yaml'));
    const { output } = await jsonOf(box, 'run', 'incident-agent', '-f', 'incidents/errors');
    expect(output.findings[0].subject).toBe('cinder');
  });

  test('the history is searched', async () => {
    const runs = await jsonOf(openSample(release), 'runs', 'list', '--search', 'order 7');
    expect(runs).toMatchObject([{ input_preview: 'Where is order 7?' }]);
  });
});
