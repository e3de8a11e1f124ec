import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isInside } from '../../src/system/files.ts';
import { sandbox } from '../support/sandbox.ts';
import { agentYaml } from './packages.ts';
import { planOf, publish, withRegistry } from './support.ts';

/** Publishes from one machine, which is then gone, and plans on another. */
async function shipped(files: Record<string, string>, reference: string, own: Record<string, string> = {}) {
  const author = sandbox(files);
  const box = await withRegistry(own);
  const result = await publish(author.workspace(), reference, box.registry);
  rmSync(author.path('..'), { recursive: true });
  const agents = Object.values((await planOf(box.workspace, result.name)).agents);
  return { ...result, box, agents };
}

test('all that an agent refers to is packed, and nothing else', async () => {
  const { files, agents, box } = await shipped(
    {
      'agents/top.yaml': `name: top
instruction: Follow ./policy.md.
files: [../docs/tone.md]
tools: [from_project, from_user, read_file]
mcp_servers: { desk: { command: node, args: [./desk.mjs, ., ./tables] } }
sub_agents: [{ name: board, agent: ../lib/board }, { name: chain }, { name: default-agent }]
tests: [{ input: Hello, files: [sample.txt] }]`,
      'agents/policy.md': 'Policy',
      'agents/sample.txt': 'Sample',
      'agents/desk.mjs': "import './util.mjs'; read('.env');",
      'agents/util.mjs': '',
      'agents/tables/a.csv': 'a',
      'agents/.env': 'A=1',
      'agents/unrelated.yaml': agentYaml('unrelated'),
      'agents/chain/agent.yaml': 'kind: sequence\nname: chain\nsteps: [./step.yaml]',
      'agents/chain/step.yaml': agentYaml('step'),
      'agents/chain/README.md': '# Chain',
      'lib/board/panel.yaml': 'kind: panel\nname: board\nmembers: [../voter.yaml]',
      'lib/voter.yaml': agentYaml('voter'),
      'docs/tone.md': 'Tone',
      'tool_library.yaml':
        'tools:\n  from_project: { description: A., module: tools/a.mjs }\n  unused: { description: B., command: [b] }',
      'tools/a.mjs': 'export default () => 1',
      '../home/tool_library.yaml': 'tools:\n  from_user: { description: C., command: [python3, c.py] }',
      '../home/c.py': 'import shared\nimport os',
      '../home/shared.py': '',
    },
    'top',
    { 'agents/chain.yaml': agentYaml('impostor') },
  );
  expect(files).toEqual([
    ...['c.py', 'desk.mjs', 'policy.md', 'sample.txt', 'shared.py'].map((name) => `agents/${name}`),
    ...['README.md', 'agent.yaml', 'step.yaml'].map((name) => `agents/sub-agents/chain/${name}`),
    ...['tables/a.csv', 'tool_library.yaml', 'tools/a.mjs', 'top.yaml', 'util.mjs'].map(
      (name) => `agents/${name}`,
    ),
    'docs/tone.md',
    'lib/board/panel.yaml',
    'lib/voter.yaml',
  ]);
  expect(agents.map(({ name }) => name).sort()).toEqual([
    'board',
    'chain',
    'default-agent',
    'step',
    'top',
    'voter',
  ]);
  expect(agents.every(({ file }) => isInside(box.home, file))).toBe(true);
  expect(readFileSync(box.installed('top/agents/tool_library.yaml'), 'utf8')).not.toContain('unused');
});

test('agents that name each other, or climb out of their folder and back, still find each other', async () => {
  const { agents } = await shipped(
    {
      'agents/folder/ping.yaml': agentYaml(
        'ping',
        '1.0.0',
        'sub_agents: [{ name: pong }, { name: near, agent: ../folder/z.yaml }]',
      ),
      'agents/folder/z.yaml': agentYaml('near'),
      'agents/pong.yaml': agentYaml('pong', '1.0.0', 'sub_agents: [{ name: folder }]'),
    },
    'folder',
  );
  expect(agents.map(({ name }) => name).sort()).toEqual(['near', 'ping', 'pong']);
});

test('an installed agent is packed with its own packed sub-agents', async () => {
  const { box } = await shipped(
    {
      'agents/mid.yaml': agentYaml('mid', '1.0.0', 'sub_agents: [{ name: leaf }]'),
      'agents/leaf.yaml': agentYaml('leaf'),
    },
    'mid',
    {
      'agents/top.yaml': agentYaml('top', '1.0.0', 'sub_agents: [{ name: mid }, { name: leaf }]'),
      'agents/leaf.yaml': agentYaml('other-leaf'),
    },
  );
  await publish(box.workspace, 'top', box.registry);
  const { agents } = await planOf({ ...box.project('elsewhere') }, 'top');
  expect(
    Object.values(agents)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['leaf', 'mid', 'other-leaf', 'top']);
});

test("another format's file is published as it is", async () => {
  const text = '---\nname: reviewer\ndescription: Reviews.\ntools: Agent(checker)\n---\nReview it.';
  const files = {
    '.claude/agents/reviewer.md': text,
    '.claude/agents/checker.md': '---\nname: checker\ntools: []\n---\nCheck.',
  };
  const { box, version, agents } = await shipped(files, 'reviewer');
  expect([version, agents.length]).toEqual(['1.0.0', 2]);
  expect(readFileSync(box.installed('reviewer/reviewer.md'), 'utf8')).toBe(text);
});

test('the same content again is no error, and --as gives another version', async () => {
  const box = sandbox({ 'helper/agent.yaml': agentYaml('helper', '1.0') });
  const again = (as?: string) => publish(box.workspace(), './helper', 'helper/shelf', as);
  expect(await again()).toMatchObject({ status: 'published', version: '1.0.0' });
  expect(await again()).toMatchObject({ status: 'unchanged', files: ['agent.yaml'] });
  expect(await again('@2.0.0')).toMatchObject({ status: 'published', version: '2.0.0' });
  for (const as of ['default-agent', '../up', '@soon'])
    await expect(again(as)).rejects.toMatchObject({ code: 'usage' });
});

test.each([
  ['an invalid agent', 'name: helper'],
  ['a missing sub-agent', agentYaml('helper', '1.0.0', 'sub_agents: [{ name: a, agent: ./a.yaml }]')],
  ['a missing test file', agentYaml('helper', '1.0.0', 'tests: [{ input: a, files: [a.txt] }]')],
])('%s is not published', async (_, text) => {
  const box = sandbox({ 'helper.yaml': text });
  await expect(publish(box.workspace(), 'helper.yaml', 'shelf')).rejects.toMatchObject({
    name: 'MusterError',
  });
  expect(existsSync(box.path('shelf'))).toBe(false);
});

test('a literal secret is refused by its place, and not shown', async () => {
  const box = sandbox({
    'helper.yaml': agentYaml('helper', '1.0.0', 'model: { name: openai/a, api_key: hunter2hunter2 }'),
  });
  const { code, stdout, stderr } = await box.muster(['publish', 'helper.yaml', '--to', 'shelf', '--json']);
  expect(code).toBe(2);
  expect(stderr).toContain('helper.yaml:5');
  expect(stdout + stderr).not.toContain('hunter2');
  expect(existsSync(box.path('shelf'))).toBe(false);
});
