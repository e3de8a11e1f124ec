import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';
import { listAgents } from '../../src/resolver/names/list.ts';
import { addToRegistry } from '../../src/resolver/publish/write-registry.ts';
import { isPath } from '../../src/resolver/names/reference.ts';
import { addRegistry } from '../../src/resolver/registries/added.ts';
import { resolveAgent } from '../../src/resolver/names/resolve.ts';
import { packageRoot } from '../../src/system/package.ts';
import { openWorkspace } from '../../src/system/workspace.ts';
import { sandbox } from '../support/sandbox.ts';
import { agentYaml, packageOf } from './packages.ts';
import { resolved, withRegistry } from './support.ts';

test('a path is told from a name by its form alone', () => {
  const paths = ['/a', 'a/b', 'a\\b', 'a.yml', 'a.YAML', 'a.json', 'a.Md', 'C:\\a'];
  expect([...paths, 'a', 'a-b', 'yaml', 'a.v2', 'a.yamlx'].filter(isPath)).toEqual(paths);
});

test.each([
  [['agent.yml', 'agent.yaml', 'a.yaml'], 'agent.yml'],
  [['a.yaml', 'AGENT.YAML'], 'AGENT.YAML'],
  [['a.yaml', 'root_agent.yaml'], 'root_agent.yaml'],
  [['tool_library.yaml', 'z.yml', 'y.yaml'], 'y.yaml'],
])('the main file of a folder with %j is %s', async (names, main) => {
  const box = sandbox(Object.fromEntries(names.map((name) => [`team/${name}`, agentYaml('x')])));
  box.write({ 'team/b-tools.yaml': 'format: 1\ntools:\n  a: { description: A. }' });
  expect(await resolved(box.workspace(), './team')).toMatchObject({
    source: 'path',
    path: box.path(`team/${main}`),
  });
});

test("project agents are found by exact name, in other tools' folders too", async () => {
  const files = {
    one: 'agents/one/agent.yaml',
    two: 'agents/two.yml',
    three: 'agents/three.json',
    declared: '.claude/agents/review/file.md',
    five: '.github/agents/five.agent.md',
  };
  const box = sandbox(
    Object.fromEntries(Object.values(files).map((file) => [file, '---\r\nname: declared\r\n---\r\nHelp.'])),
  );
  for (const [name, file] of Object.entries(files)) {
    expect(await resolved(box.workspace(), name)).toEqual({ name, source: 'project', path: box.path(file) });
  }
  await expect(resolved(box.workspace(), 'One')).rejects.toThrow("Did you mean 'one'?");
});

test.each(['src/deep', '.github/workflows'])(
  'a project with only .github/agents is found from %s',
  (folder) => {
    const box = sandbox({ '.github/agents/a.agent.md': 'Help.', [`${folder}/file`]: '' });
    expect(openWorkspace({ cwd: box.path(folder), env: box.env }).project).toBe(box.dir);
  },
);

test('the order is bundled, project, installed, registry', async () => {
  const box = await withRegistry({ 'agents/default-agent.yaml': agentYaml('default-agent') });
  const shadows = box.path('agents/default-agent.yaml');
  await box.release('default-agent', '9.0.0');
  expect(await resolved(box.workspace, 'default-agent')).toMatchObject({
    source: 'bundled',
    path: box.installed('default-agent/agent.yaml'),
    shadows,
  });
  expect((await listAgents(box.workspace)).filter(({ name }) => name === 'default-agent')).toMatchObject([
    { shadows },
  ]);

  await box.release('helper', '1.0.0');
  expect((await resolved(box.workspace, 'helper')).source).toBe('registry');
  expect((await resolved(box.workspace, 'helper')).source).toBe('installed');
  expect(existsSync(box.path('muster.lock'))).toBe(false);
  box.write({ 'agents/helper.yaml': agentYaml('helper') });
  expect((await resolved(box.workspace, 'helper')).source).toBe('project');
});

test("with no reference: the project's agent.yml, the user's default, then default-agent", async () => {
  const box = sandbox({ 'agents/mine.yaml': agentYaml('mine') });
  expect((await resolved(box.workspace())).name).toBe('default-agent');
  writeFileSync(join(box.home, 'settings.yaml'), 'agent: mine');
  expect((await box.muster(['which', '--json'])).json.name).toBe('mine');
  box.write({ 'agent.yml': agentYaml('root') });
  const options = { autoInstall: true, defaultAgent: 'mine' };
  expect((await resolveAgent(box.workspace(), undefined, options)).path).toBe(box.path('agent.yml'));
});

test('nothing is installed when first-use installs are off', async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  for (const name of ['helper', 'default-agent']) {
    await expect(resolved(box.workspace, name, false)).rejects.toMatchObject({
      hint: `Run \`muster install ${name}\`.`,
    });
  }
  expect(existsSync(box.installed(''))).toBe(false);
});

test('a name in two registries is an error that says how to choose', async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  await addToRegistry(box.path('../other'), packageOf('helper', '2.0.0'), '');
  await addRegistry(box.workspace, { name: 'other', address: '../other' });
  await expect(resolved(box.workspace, 'helper')).rejects.toMatchObject({
    code: 'ambiguous_agent',
    hint: expect.stringContaining('`muster install helper --registry other`'),
  });
  await box.install('helper', { registry: 'other' });
  expect(await resolved(box.workspace, 'helper')).toMatchObject({ registry: 'other', version: '2.0.0' });
});

test('an unknown name lists the nearest agents, and a missing file its absolute path', async () => {
  const box = await withRegistry();
  for (const name of ['my-workflows', ...'abcdefghijkl'.split('')]) await box.release(name, '1.0.0');
  const { code, json } = await box.muster(['which', 'my-workflow', '--json']);
  expect([code, json.error.code]).toEqual([3, 'agent_not_found']);
  expect(json.error.message.split('\n')).toEqual([
    "Agent 'my-workflow' not found.",
    expect.stringMatching(/^Available registry agents: my-workflows, .*, and \d+ more$/),
    "Did you mean 'my-workflows'?",
    'Use a file path for custom agents (e.g., ./my-workflow.yml)',
  ]);
  await expect(resolved(box.workspace, 'a.yml')).rejects.toMatchObject({
    code: 'agent_file_not_found',
    message: `Agent config file not found: ${box.path('a.yml')}`,
  });
  for (const name of ['', '..', '__proto__', 'constructor']) {
    await expect(resolved(box.workspace, name)).rejects.toMatchObject({ code: 'agent_not_found' });
  }
});

test.each<[string, string, (file: string) => void]>([
  ['default-agent', 'agent.yaml', (file) => rmSync(file)],
  ['helper', 'agent.yaml', (file) => writeFileSync(file, 'name: [cut sh')],
  ['helper', '.muster/install.json', (file) => writeFileSync(file, '{')],
])('%s with a damaged %s is repaired by the command that the error gives', async (name, file, damage) => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  await box.install(name);
  damage(box.installed(`${name}/${file}`));
  const error = await resolved(box.workspace, name).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: 'agent_corrupted',
    message: `Registry agent '${name}' configuration is missing or corrupted.`,
  });
  expect((await box.muster(/`muster (.*?)`/.exec(error.hint)![1]!.split(' '))).code).toBe(0);
  expect((await resolved(box.workspace, name)).name).toBe(name);
});

test("a bundled agent follows the package through an upgrade, and keeps the user's edits", () => {
  const box = sandbox();
  for (const part of ['package.json', 'dist', 'registry/default-agent']) {
    cpSync(join(packageRoot(), part), box.path(`../package/${part}`), { recursive: true });
  }
  const muster = (...args: string[]) =>
    execFileSync(process.execPath, [box.path('../package/dist/cli.cjs'), ...args], {
      cwd: box.dir,
      env: box.env,
      stdio: 'pipe',
    });
  const used = () => readFileSync(muster('which', 'default-agent').toString().trim(), 'utf8');
  const upgrade = (text: string) => box.write({ '../package/registry/default-agent/agent.yaml': text });
  const first = agentYaml('default-agent');
  upgrade(first);
  writeFileSync(join(box.home, 'agents/default-agent/agent.yaml'), used().replace('Helps.', 'Mine.'));

  upgrade(first.replace('Rules', 'Better rules'));
  expect(used()).toMatch(/Mine\.\ninstruction: Better rules/);
  muster('rollback');
  expect(used()).toMatch(/Mine\.\ninstruction: Rules/);
  upgrade(`${first.replace('Helps.', 'Theirs.')}add_date: true\n`);
  expect(used()).toMatch(/Mine\.[^]*add_date/);
});
