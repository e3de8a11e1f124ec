import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readAgentFile } from '../../src/config/agent-file.ts';
import { sandbox } from '../support/sandbox.ts';

const ROUTER = {
  'router.yaml': `name: router
instruction: Route it.
tools: [fetch_url, shell, read_email]
deny: ["shell:command=rm *"]
sub_agents:
  - { name: billing, agent: ./b.yaml, description: Handles invoices., when: { field: subject, contains: Billing } }
tests: [{ input: Hello. }]`,
  'b.yaml': 'name: b\ninstruction: Bill.',
};

test('an import stands alone, runs by name, and holds no secret', async () => {
  const box = sandbox({
    'old/notes.md': 'We close at five.',
    'old/helper.yml': 'systemPrompt: Help.',
    'old/desk.yml': `llm: { provider: openai, model: x, apiKey: hunter2hunter2 }
systemPrompt: { contributors: [{ type: static, content: Answer. }, { type: file, files: [notes.md] }] }
memories: { enabled: true }
mcpServers:
  helper: { command: dexto, args: [--mode, mcp, --agent, helper.yml] }
  crm: { type: http, url: "https://crm.test/?token=hunter2hunter2", headers: { Authorization: Bearer hunter2hunter2 } }`,
  });
  const { json, stderr } = await box.muster(['import', 'old/desk.yml', '--json']);
  expect(json.files).toEqual(
    ['agent.yaml', 'notes.md', 'helper.yaml'].map((name) => box.path(`agents/desk/${name}`)),
  );
  expect(stderr).toMatch(/`memories`[^]*CRM_AUTHORIZATION/);
  expect(box.read('agents/desk/agent.yaml')).not.toContain('hunter2');

  rmSync(box.path('old'), { recursive: true });
  const model = await box.model(['Done.']);
  await box.muster(['run', 'desk', 'Go.', '--no-mcp', '--model', 'openai/scripted']);
  expect(model.requests).toMatchObject([
    { system: expect.stringContaining('five'), tools: ['delegate_to_helper'] },
  ]);
});

test('nothing is written in a dry run, or overwritten without --force', async () => {
  const box = sandbox({ 'a.md': '---\nname: a\n---\nHelp.' });
  expect((await box.muster(['import', 'a.md', '--dry-run'])).stdout).toMatch(/^format: 1\nname: a\n/);
  expect(existsSync(box.path('agents'))).toBe(false);

  box.write({ 'agents/a/agent.yaml': 'mine' });
  expect((await box.muster(['import', 'a.md'])).code).toBe(2);
  expect(box.read('agents/a/agent.yaml')).toBe('mine');
  await box.muster(['import', 'a.md', '--force']);
  expect(box.read('agents/a/agent.yaml')).toContain('Help.');
});

test.each([
  ['adk', ['fetch_url']],
  ['cagent', ['shell', 'fetch_url']],
  ['claude', ['fetch_url']],
  ['dexto', ['fetch_url']],
])('an export to %s reads back, is no wider, and says what is lost', async (format, tools) => {
  const { json } = await sandbox(ROUTER).muster(['export', 'router.yaml', '--to', format, '--json']);
  const entry = await readAgentFile(json.files[0]);
  expect(entry).toMatchObject({
    format,
    config: {
      name: 'router',
      tools,
      sub_agents: [{ name: 'billing' }],
      instruction: expect.stringContaining('subject contains "Billing", delegate to billing'),
    },
  });
  if (tools.includes('shell')) expect(entry.config).toMatchObject({ deny: ['shell:command=rm *'] });
  expect(entry.diagnostics.filter(({ severity }) => severity !== 'info')).toEqual([]);
  expect(json.lost.join('\n')).toMatch(/read_email[^]*`when` rules[^]*`tests`/);
});

test('a panel is exported as an agent that asks its members, and a circle is cut where it must be', async () => {
  const box = sandbox({
    'p.yaml': `kind: panel\nname: p\nmembers: [a]\nagents:
  - { name: a, instruction: A., sub_agents: [{ name: b }] }
  - { name: b, instruction: B., sub_agents: [{ name: a }] }`,
  });
  const { json } = await box.muster(['export', 'p.yaml', '--to', 'adk', '--json']);
  expect(json.lost.join('\n')).toMatch(/way back to a[^]*judge/);
  expect(box.read('p_adk/b.yaml')).not.toContain('sub_agents');
});
