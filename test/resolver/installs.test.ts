import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeArchive } from '../../src/resolver/packages/archive.ts';
import { installAgents } from '../../src/resolver/installs/install.ts';
import { restoreProject } from '../../src/resolver/installs/restore.ts';
import { rollbackAgent } from '../../src/resolver/installs/rollback.ts';
import { uninstallAgent } from '../../src/resolver/installs/uninstall.ts';
import { updateAgents } from '../../src/resolver/installs/update.ts';
import { readPins } from '../../src/resolver/installs/lockfile.ts';
import { hashPackage } from '../../src/resolver/packages/package.ts';
import { addToRegistry } from '../../src/resolver/publish/write-registry.ts';
import { agentYaml, asFiles, textsUnder } from './packages.ts';
import { mainText, resolved, withRegistry } from './support.ts';

async function withVersions(...versions: string[]) {
  const box = await withRegistry();
  for (const version of versions) await box.release('helper', version);
  return box;
}

test.each([
  ['helper', '2.0.0', '2.0.0'],
  ['helper@^1', '1.10.0', '1.10.0'],
  ['helper@1.2.0', '1.2.0', '1.10.0'],
  ['helper@=1.2.0', '1.2.0', '1.2.0'],
  ['helper@3.0.0-rc.1', '3.0.0-rc.1', '3.0.0-rc.1'],
])('%s installs %s, and an update gives %s', async (request, installed, updated) => {
  const box = await withVersions('1.2.0', '1.10.0', '2.0.0', '3.0.0-rc.1');
  expect(await box.install(request)).toMatchObject([{ version: installed }]);
  await updateAgents(box.workspace, []);
  expect(await mainText(box.workspace, 'helper')).toBe(agentYaml('helper', updated));
});

test.each([
  ['helper@^5', 'install_failed'],
  ['helper@soon', 'usage'],
  ['../helper', 'usage'],
  ['Helper', 'agent_not_found'],
])('install %s fails with %s', async (request, code) => {
  await expect((await withVersions('1.0.0')).install(request)).rejects.toMatchObject({ code });
});

test('two projects each get the version that they pin, with no registry', async () => {
  const box = await withVersions('1.0.0', '2.0.0');
  const [a, b] = [box.project('a'), box.project('b')];
  await installAgents(a, ['helper@1.0.0']);
  await installAgents(b, ['helper@2.0.0']);
  await expect(resolved(a, 'helper', false)).rejects.toThrow('1.0.0, which muster.lock pins');
  rmSync(box.registry, { recursive: true });
  for (const _ of [1, 2]) {
    expect(await mainText(a, 'helper')).toBe(agentYaml('helper', '1.0.0'));
    expect(await mainText(b, 'helper')).toBe(agentYaml('helper', '2.0.0'));
  }
});

test("an update in one project leaves another's version alone", async () => {
  const box = await withVersions('1.0.0', '2.0.0');
  const [a, b] = [box.project('a'), box.project('b')];
  await installAgents(a, ['helper@^1']);
  await installAgents(b, ['helper@^2']);
  await box.release('helper', '1.1.0');
  expect(await updateAgents(a, [])).toMatchObject([
    { status: 'updated', from: '1.0.0', to: '1.1.0', latest: '2.0.0' },
  ]);
  expect(await mainText(a, 'helper')).toContain('Rules of 1.1.0');
  expect(textsUnder(box.installed('helper'))['agent.yaml']).toContain('Rules of 2.0.0');
});

test('a teammate restores from the lockfile, but first use does not follow an address that they have not added', async () => {
  const box = await withVersions('1.0.0');
  await box.install('helper');
  await box.release('helper', '1.1.0');
  const teammate = { ...box.workspace, home: box.path('../teammate') };
  await expect(resolved(teammate, 'helper')).rejects.toThrow('not one of your registries');
  const before = box.read('muster.lock');
  expect(await restoreProject(teammate, { frozen: true })).toMatchObject([
    { version: '1.0.0', status: 'installed' },
  ]);
  expect(box.read('muster.lock')).toBe(before);
});

test("install pins the sub-agents that the project's agents name, and --frozen refuses to", async () => {
  const box = await withVersions('1.0.0');
  await expect(restoreProject(box.workspace, { frozen: true })).rejects.toMatchObject({
    code: 'lockfile_outdated',
  });
  box.write({
    'muster.lock': '',
    'agents/top.yaml': agentYaml(
      'top',
      '1.0.0',
      'sub_agents: [{ name: mid, agent: ../lib/mid.yaml }, { name: default-agent }]',
    ),
    'lib/mid.yaml': 'kind: panel\nname: mid\nmembers: [helper]',
  });
  await expect(restoreProject(box.workspace, { frozen: true })).rejects.toThrow('does not pin helper');
  await restoreProject(box.workspace);
  expect([...readPins(box.workspace).keys()]).toEqual(['helper']);
});

test('a version typed into the lockfile over the old hash is not taken for the old content', async () => {
  const box = await withVersions('1.0.0', '1.1.0');
  await box.install('helper@1.0.0');
  box.write({ 'muster.lock': box.read('muster.lock').replace('"1.0.0"', '"1.1.0"') });
  await resolved(box.workspace, 'helper');
  expect(box.warnings.join()).toContain('with the hash of 1.0.0');
  await expect(restoreProject(box.workspace)).rejects.toMatchObject({ code: 'integrity_failed' });
});

test('an archive that was replaced is refused', async () => {
  const box = await withVersions('1.0.0');
  writeFileSync(
    join(box.registry, 'packages/helper/1.0.0.tgz'),
    writeArchive(asFiles({ 'agent.yaml': 'other' })),
  );
  await expect(box.install('helper')).rejects.toMatchObject({ code: 'integrity_failed' });
  expect(existsSync(box.installed('helper'))).toBe(false);
});

test.each(['.muster/install.json', 'AGENT.yaml'])('a package that holds %s is refused', async (path) => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0', { [path]: '{}' });
  await expect(box.install('helper')).rejects.toThrow('cannot be installed');
});

test("update and rollback add and remove the package's files, and leave the user's own", async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0', { 'old/a.md': 'a' });
  await box.install('helper');
  writeFileSync(box.installed('helper/mine.md'), 'mine');
  const before = textsUnder(box.installed('helper'));
  await box.release('helper', '1.1.0', { 'new/b.md': 'b' });
  await updateAgents(box.workspace, ['helper']);
  expect(readdirSync(box.installed('helper')).sort()).toEqual(['.muster', 'agent.yaml', 'mine.md', 'new']);

  box.edit('helper/new/b.md', 'b', 'edited after the update');
  const after = textsUnder(box.installed('helper'));
  expect(await rollbackAgent(box.workspace)).toEqual({ name: 'helper', from: '1.1.0', to: '1.0.0' });
  expect(textsUnder(box.installed('helper'))).toEqual(before);
  await rollbackAgent(box.workspace, 'helper');
  expect(textsUnder(box.installed('helper'))).toEqual(after);
});

test("an update does not write through a link in the agent's folder", async () => {
  const box = await withVersions('1.0.0');
  await box.install('helper');
  mkdirSync(box.path('outside'));
  symlinkSync(box.path('outside'), box.installed('helper/data'), 'junction');
  await box.release('helper', '1.1.0', { 'data/a.md': 'a' });
  expect(await updateAgents(box.workspace, [])).toMatchObject([{ status: 'failed' }]);
  expect(readdirSync(box.path('outside'))).toEqual([]);
  expect(await mainText(box.workspace, 'helper')).toContain('1.0.0');
});

test('edits follow a main file that moves, and a copy under another name is left alone', async () => {
  const box = await withVersions('1.0.0');
  await box.install('helper');
  box.edit('helper/agent.yaml', 'Helps.', 'Mine.');
  cpSync(box.installed('helper'), box.installed('copy'), { recursive: true });
  const [main, files] = [
    'inner/main.yaml',
    asFiles({ 'inner/main.yaml': agentYaml('helper', '1.1.0') }),
  ] as const;
  await addToRegistry(
    box.registry,
    { name: 'helper', version: '1.1.0', main, files, hash: hashPackage({ main }, files) },
    '',
  );
  expect(await updateAgents(box.workspace, [])).toMatchObject([{ name: 'helper', status: 'updated' }]);
  expect(textsUnder(box.installed('helper'))).toEqual({
    [main]: agentYaml('helper', '1.1.0').replace('Helps.', 'Mine.'),
  });
});

test('uninstall sets an edited agent aside, and removes its pin', async () => {
  const box = await withVersions('1.0.0');
  await box.install('helper');
  box.edit('helper/agent.yaml', 'Helps.', 'Mine.');
  const { kept } = await uninstallAgent(box.workspace, 'helper');
  expect(readFileSync(join(kept[0]!, 'agent.yaml'), 'utf8')).toContain('Mine.');
  expect(readPins(box.workspace).size).toBe(0);
  await box.install('helper');
  expect((await uninstallAgent(box.workspace, 'helper')).kept).toEqual([]);
  for (const name of ['helper', '..', '']) {
    await expect(uninstallAgent(box.workspace, name)).rejects.toMatchObject({ code: 'agent_not_found' });
  }
});

test('a folder that the user put among the installed agents runs, and is not overwritten unasked', async () => {
  const box = await withVersions('1.0.0');
  box.write({ '../home/agents/helper/mine.yaml': agentYaml('helper', '0.0.1') });
  expect(await mainText(box.workspace, 'helper')).toContain('0.0.1');
  expect(await updateAgents(box.workspace, [])).toEqual([]);
  await expect(box.install('helper')).rejects.toMatchObject({ code: 'already_exists' });
  await box.install('helper', { force: true });
  await rollbackAgent(box.workspace, 'helper');
  expect(await mainText(box.workspace, 'helper')).toContain('0.0.1');
});
