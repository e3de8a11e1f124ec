import { existsSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ensureConsent } from '../../src/resolver/consent/consent.ts';
import { uninstallAgent } from '../../src/resolver/installs/uninstall.ts';
import { updateAgents } from '../../src/resolver/installs/update.ts';
import type { Workspace } from '../../src/core/workspace.ts';
import { agentYaml } from './packages.ts';
import { planOf, withRegistry } from './support.ts';

function withTool(definition: string, version = '1.0.0') {
  return {
    'agent.yaml': agentYaml('helper', version, 'tools: [job]'),
    'tool_library.yaml': `tools:\n  job: { description: Works., ${definition} }`,
  };
}

/** What the user is asked before a run. They agree. */
async function asked(workspace: Workspace, reference = 'helper', answer = true) {
  const questions: string[] = [];
  await ensureConsent(workspace, await planOf(workspace, reference), async (question) => {
    questions.push(question);
    return answer;
  });
  return questions.join('\n');
}

const withSettings = (settings: string) => ({ 'agent.yaml': agentYaml('helper', '1.0.0', settings) });

test.each([
  [withTool('command: [node, ./a.js, "two\\nlines"]'), 'run node ./a.js "two\\nlines"'],
  [withTool('module: ./a.js'), 'load the module ./a.js'],
  [withTool('mcp: { command: desk }'), 'start the MCP server job: desk'],
  [
    withTool('http: { url: "http://127.0.0.1:1/", headers: { A: "${KEY}" } }'),
    'send KEY to http://127.0.0.1:1/',
  ],
  [withSettings('mcp_servers: { a: { command: desk, env: { T: "${KEY}" } } }'), 'and give it KEY'],
  [
    withSettings('mcp_servers: { a: { url: "http://127.0.0.1:1/" } }'),
    'connect to the MCP server a at http://127.0.0.1:1/',
  ],
  [
    withSettings('model: { name: openai/a, base_url: "http://127.0.0.1:1/" }'),
    "the provider's key to http://127.0.0.1:1/",
  ],
  [withSettings('model: { name: openai/a, api_key: "${BANK_TOKEN}" }'), 'send BANK_TOKEN'],
])('the user is asked once about power %#', async (files, words) => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0', { ...files, 'a.js': '' });
  await expect(asked(box.workspace, 'helper', false)).rejects.toMatchObject({ code: 'needs_approval' });
  expect(await asked(box.workspace)).toContain(words);
  expect(await asked(box.workspace)).toBe('');
});

test("nobody is asked about the user's own agents, or about one that only talks", async () => {
  const box = await withRegistry(withTool('command: [job]'));
  await box.release(
    'helper',
    '1.0.0',
    withSettings('tools: [read_file]\nmodel: { name: openai/a, api_key: "${OPENAI_API_KEY}" }'),
  );
  for (const reference of ['./agent.yaml', 'helper', 'default-agent'])
    expect(await asked(box.workspace, reference)).toBe('');
});

test.each(['path', 'link', 'parent'])(
  'an installed agent that is reached by a %s needs consent too',
  async (way) => {
    const box = await withRegistry({
      'agents/parent.yaml': agentYaml('parent', '1.0.0', 'sub_agents: [{ name: helper }]'),
    });
    await box.release('helper', '1.0.0', withTool('command: [job]'));
    await box.install('helper');
    symlinkSync(box.installed('helper'), box.path('link'), 'junction');
    const reference = { path: box.installed('helper'), link: './link' }[way] ?? 'parent';
    expect(await asked(box.workspace, reference)).toContain("helper 1.0.0, from the registry 'team'");
  },
);

test('an update asks again when it changes a command or any script, and not when it changes words', async () => {
  const box = await withRegistry();
  const updated = async (version: string, argument: string, library: string) => {
    const scripts = { 'a.js': "require('./li' + 'b')", 'lib.js': library };
    await box.release('helper', version, {
      ...withTool(`command: [node, a.js, ${argument}]`, version),
      ...scripts,
    });
    await updateAgents(box.workspace, []);
    return asked(box.workspace);
  };
  expect(await updated('1.0.0', 'x', 'one')).not.toBe('');
  expect(await updated('1.1.0', 'x', 'one')).toBe('');
  expect(await updated('1.2.0', 'y', 'one')).toContain('has changed');
  expect(await updated('1.3.0', 'y', 'two')).toContain('has changed');
  await uninstallAgent(box.workspace, 'helper');
  expect(await asked(box.workspace)).not.toBe('');
});

test('with nobody to ask, nothing starts and the exit code is 4, until --yes', async () => {
  const box = await withRegistry();
  const script = `require('fs').writeFileSync(${JSON.stringify(box.path('ran'))}, '')`;
  await box.release('helper', '1.0.0', {
    ...withTool('command: [node, ./a.cjs], read_only: true'),
    'a.cjs': script,
  });
  await box.model([{ calls: [['job', {}]] }, 'Done', 'Again']);
  const refused = await box.muster(['run', 'helper', 'Go']);
  expect(refused.code).toBe(4);
  expect(refused.stderr).toMatch(/node \.\/a\.cjs[^]*--yes/);
  expect(existsSync(box.path('ran'))).toBe(false);
  expect((await box.muster(['run', 'helper', 'Go', '--yes'])).code).toBe(0);
  expect(existsSync(box.path('ran'))).toBe(true);
  expect((await box.muster(['run', 'helper', 'Go'])).code).toBe(0);
});
