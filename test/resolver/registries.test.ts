import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { installAgents } from '../../src/resolver/installs/install.ts';
import { restoreProject } from '../../src/resolver/installs/restore.ts';
import { updateAgents } from '../../src/resolver/installs/update.ts';
import { addToRegistry } from '../../src/resolver/publish/write-registry.ts';
import { addRegistry } from '../../src/resolver/registries/added.ts';
import { searchAgents } from '../../src/resolver/registries/search.ts';
import { sandbox } from '../support/sandbox.ts';
import { packageOf, textsUnder } from './packages.ts';
import { mainText, planOf, resolved, serve, withRegistry } from './support.ts';

const dextoAgent = (prompt: string) =>
  `systemPrompt: ${prompt}\nllm: { provider: openai, model: some-model }\n`;
const DEXTO = {
  'dexto/agent-registry.json': JSON.stringify({
    version: '1.0.0',
    agents: {
      desk: {
        name: 'Desk',
        description: 'Sorts tickets',
        tags: ['support'],
        source: 'desk-demo/',
        main: 'front.yml',
      },
      single: { name: 'Single', description: 'One file', source: 'single.yml' },
      escaping: { source: '../', main: 'x.yml' },
      broken: 7,
    },
  }),
  'dexto/desk-demo/back.yml': dextoAgent('Back.'),
  'dexto/desk-demo/front.yml': dextoAgent(
    '{ contributors: [{ id: a, type: file, priority: 1, files: ["${{dexto.agent_dir}}/docs/faq.md"] }] }',
  ),
  'dexto/desk-demo/docs/faq.md': 'We open at nine.',
  'dexto/single.yml': dextoAgent('Alone.'),
};

test('registry add, list and remove', async () => {
  const box = sandbox();
  await addToRegistry(box.path('shelf'), packageOf('helper', '1.0.0'), '');
  expect((await box.muster(['registry', 'add', 'team', 'shelf', '--json'])).json).toMatchObject({
    agents: 1,
  });
  expect((await box.muster(['registry', 'list', '--json'])).json).toEqual([
    { name: 'team', address: box.path('shelf') },
  ]);
  expect((await box.muster(['registry', 'remove', 'team'])).code).toBe(0);
  await expect(resolved(box.workspace(), 'helper')).rejects.toMatchObject({ code: 'agent_not_found' });
});

test.each([
  { name: '../a', address: '.' },
  { name: 'a', address: 'missing' },
  { name: 'a', address: 'ftp://127.0.0.1/a' },
  { name: 'a', address: 'https://me:hunter2@127.0.0.1/a' },
  { name: 'a', address: '.', token_env: 'the-token-itself' },
])('%j is refused', async (registry) => {
  await expect(addRegistry(sandbox().workspace(), registry)).rejects.toMatchObject({ code: 'usage' });
});

test('a private HTTP registry gets the token from its variable, which is never stored', async () => {
  const box = sandbox();
  await addToRegistry(box.path('site/shelf'), packageOf('helper', '1.0.0'), '');
  const { url } = await serve(box.path('site'), 'open-sesame');
  await addRegistry(box.workspace(), { name: 'web', address: `${url}/shelf/`, token_env: 'SHELF_TOKEN' });
  await expect(resolved(box.workspace(), 'helper')).rejects.toThrow('SHELF_TOKEN is not set');
  box.env.SHELF_TOKEN = 'wrong';
  await expect(resolved(box.workspace(), 'helper')).rejects.toMatchObject({
    hint: 'Check the token in SHELF_TOKEN.',
  });
  box.env.SHELF_TOKEN = 'open-sesame';
  await installAgents(box.workspace(), ['helper']);
  expect(JSON.stringify(textsUnder(box.path('..')))).not.toContain('open-sesame');
});

test('a registry that is down is not taken for one that lacks the agent', async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  const server = await serve(box.registry);
  await addRegistry(box.workspace, { name: 'web', address: server.url });
  await server.close();
  await expect(resolved(box.workspace, 'helper')).rejects.toMatchObject({
    code: 'registry_unreachable',
    hint: expect.stringContaining('--registry team'),
  });
  expect(await searchAgents(box.workspace, 'helper')).toMatchObject({
    total: 1,
    failures: [{ code: 'registry_unreachable' }],
  });
});

test('a git repository serves as a registry, at its head or at a tag', async () => {
  const box = sandbox();
  const repository = box.path('../repository');
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: repository,
      stdio: 'pipe',
    });
  for (const version of ['1.0.0', '1.1.0']) {
    await addToRegistry(repository, packageOf('helper', version), '');
    for (const command of ['init', 'add .', 'commit -m release', `tag v${version}`])
      git(...command.split(' '));
  }
  const address = `git+${pathToFileURL(repository).href}`;
  const add = (name: string, ref: string) => addRegistry(box.workspace(), { name, address: address + ref });
  await Promise.all([add('head', ''), add('tagged', '#v1.0.0'), add('gone', '#nowhere')]);
  const install = (registry: string) => installAgents(box.workspace(), ['helper'], { registry });
  expect(await install('tagged')).toMatchObject([{ version: '1.0.0' }]);
  expect(await install('head')).toMatchObject([{ version: '1.1.0' }]);
  await expect(install('gone')).rejects.toMatchObject({ code: 'registry_unreachable' });
});

test.each(['folder', 'index file', 'HTTP'])("Dexto's registry is read as it is, by %s", async (way) => {
  const box = sandbox(DEXTO);
  const workspace = box.workspace();
  const index = 'dexto/agent-registry.json';
  const address =
    way === 'HTTP' ? `${(await serve(box.dir)).url}/${index}` : way === 'folder' ? 'dexto' : index;
  await addRegistry(workspace, { name: 'dexto', address });
  expect(JSON.stringify(await planOf(workspace, 'desk'))).toContain('We open at nine.');
  expect(await mainText(workspace, 'single')).toContain('Alone.');
  for (const folder of [join(box.home, 'agents', 'desk'), './dexto/desk-demo']) {
    expect((await resolved(workspace, folder)).path).toMatch(/front\.yml$/);
  }
  await expect(resolved(workspace, 'escaping')).rejects.toThrow('damaged or unsafe');
  expect((await searchAgents(workspace, 'support', { registry: 'dexto' })).hits).toMatchObject([
    { name: 'desk', installed: '1.0.0' },
  ]);
});

test('new content in a Dexto registry is an update, and never passes for the pinned content', async () => {
  const box = sandbox(DEXTO);
  const workspace = box.workspace();
  await addRegistry(workspace, { name: 'dexto', address: 'dexto' });
  await installAgents(workspace, ['single']);
  expect(box.read('muster.lock')).toContain('"address":"./dexto"');
  box.write({ 'dexto/single.yml': dextoAgent('Changed.') });
  await expect(restoreProject({ ...workspace, home: box.path('../fresh') })).rejects.toMatchObject({
    code: 'integrity_failed',
  });
  expect(await updateAgents(workspace, [])).toMatchObject([{ status: 'updated' }]);
  expect(await mainText(workspace, 'single')).toContain('Changed.');
});

test('an index of a newer format is refused with the remedy', async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  const index = join(box.registry, 'index.json');
  box.write({ [index]: readFileSync(index, 'utf8').replace('"format": 1', '"format": 2') });
  await expect(box.install('helper')).rejects.toMatchObject({ hint: 'Upgrade Muster.' });
});

test('search ranks a name above a description', async () => {
  const box = await withRegistry();
  await addToRegistry(box.registry, packageOf('accounts', '1.0.0'), 'Reads each Zloty invoice.');
  for (const [name, version] of [
    ['zloty-agent', '1.0.0'],
    ['zloty-agent', '1.2.0'],
    ['other', '1.0.0'],
  ])
    await box.release(name!, version!);
  expect((await box.muster(['search', 'zloty', '--json'])).json).toMatchObject([
    { name: 'zloty-agent', version: '1.2.0', registry: 'team' },
    { name: 'accounts' },
  ]);
});
