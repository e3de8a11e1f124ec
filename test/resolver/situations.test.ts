// What goes wrong with installs in ordinary use, through the built CLI.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { addRegistry, removeRegistry } from '../../src/resolver/registries/added.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { killAfter, prepareTrials, seededRandom } from './kill-trials.ts';
import { agentYaml, textsUnder } from './packages.ts';
import { publish, serve, withRegistry } from './support.ts';

/** Variables that make the CLI run `fault` before each call of one function of `node:fs`. */
function withFault(box: Pick<Sandbox, 'path'>, name: string, fault: string) {
  const script = `import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const real = fs.${name};
    let calls = 0;
    fs.${name} = (...args) => { calls++; ${fault}; return real(...args); };
    syncBuiltinESMExports();`;
  writeFileSync(box.path('../fault.mjs'), script);
  return { NODE_OPTIONS: `--import ${pathToFileURL(box.path('../fault.mjs')).href}` };
}

test('a full disk on first use is reported as that, and leaves nothing', async () => {
  const box = sandbox();
  const full = `if (args[1].length) throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' })`;
  const { code, json } = await box.muster(['which', 'default-agent', '--json'], {
    env: withFault(box, 'writeFileSync', full),
  });
  expect([code, json.error.code]).toEqual([1, 'install_failed']);
  expect(json.error.message).toContain('no space left on device');
  expect(readdirSync(box.home)).toEqual([]);
});

test('an update killed before each of its renames leaves the old or the new', async () => {
  const box = sandbox();
  const trial = await prepareTrials(box.dir, 2);
  const states = [];
  for (const rename of [1, 2, 3]) {
    const env = withFault(box, 'renameSync', `if (calls === ${rename}) process.kill(process.pid, 'SIGKILL')`);
    const verdict = await trial('update', (start) => start(env));
    expect(verdict).toMatchObject({ killed: true, midChange: true });
    states.push(verdict.state);
  }
  expect(states).toEqual(['old', 'old', 'new']);
});

test('installs and updates killed at seeded moments leave nothing broken', async () => {
  const trial = await prepareTrials(sandbox().dir, 20);
  const random = seededRandom(7);
  for (const operation of ['install', 'update', 'install', 'update'] as const) {
    await expect(trial(operation, killAfter(random() * 30, true))).resolves.toBeDefined();
  }
});

test('eight installs at once all succeed, and every pin is kept', async () => {
  const box = await withRegistry();
  const names = ['a', 'b', 'c', 'd'];
  for (const name of names) await box.release(name, '1.0.0');
  const runs = await Promise.all(
    names.flatMap((name) => [box.muster(['install', name]), box.muster(['which', name])]),
  );
  expect(runs.map(({ code }) => code)).toEqual(Array(8).fill(0));
  for (const name of names) {
    expect(textsUnder(box.installed(name))).toEqual({ 'agent.yaml': agentYaml(name) });
    expect(box.read('muster.lock')).toContain(`"${name}"`);
  }
  expect(readdirSync(box.home).sort()).toEqual(['agents', 'registries.json']);
});

test('an agent that was uninstalled installs again when it is run', async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  await box.install('helper');
  await box.model([({ system }) => system]);
  expect((await box.muster(['agents', 'uninstall', 'helper'])).code).toBe(0);
  expect(existsSync(box.installed('helper'))).toBe(false);
  expect((await box.muster(['-a', 'helper', 'Hello'])).stdout).toContain('Rules of 1.0.0.');
});

test('an update keeps edits, shows a conflict, and loses nothing', async () => {
  const box = await withRegistry();
  const main = () => readFileSync(box.installed('helper/agent.yaml'), 'utf8');
  await box.release('helper', '1.0.0');
  await box.install('helper');
  box.edit('helper/agent.yaml', 'Helps.', 'Mine.');
  await box.release('helper', '1.1.0');
  expect((await box.muster(['update', '--dry-run'])).stdout).toContain('+instruction: Rules of 1.1.0.');
  expect(main()).toContain('1.0.0');
  expect((await box.muster(['update-agent', 'helper'])).code).toBe(0);
  expect(main()).toBe(agentYaml('helper', '1.1.0').replace('Helps.', 'Mine.'));

  box.edit('helper/agent.yaml', 'Rules of 1.1.0.', 'My rules.');
  const edited = main();
  await box.release('helper', '1.2.0');
  const clash = await box.muster(['agents', 'sync']);
  expect(clash.code).toBe(1);
  expect(clash.stderr).toMatch(/<<<<<<<[^]*My rules\.[^]*=======[^]*Rules of 1\.2\.0/);
  expect(main()).toBe(edited);

  await box.muster(['update', '--on-conflict', 'theirs']);
  expect(main()).toContain('Rules of 1.2.0.');
  await box.muster(['rollback', 'helper']);
  expect(main()).toBe(edited);
  expect(box.read('muster.lock')).toContain('"version":"1.1.0"');
});

test('the hash catches a version that is published again with other content', async () => {
  const box = await withRegistry();
  const author = sandbox({ 'helper.yaml': agentYaml('helper') });
  await publish(author.workspace(), './helper.yaml', box.registry);
  await box.install('helper');
  author.write({ 'helper.yaml': agentYaml('helper', '1.0.0', 'add_date: true') });
  const again = () => author.muster(['publish', './helper.yaml', '--to', box.registry, '--json']);
  expect((await again()).json.error.code).toBe('already_exists');

  rmSync(join(box.registry, 'index.json'));
  expect((await again()).code).toBe(0);
  expect((await box.muster(['update', '--json'])).json.error.code).toBe('integrity_failed');
  const fresh = await box.muster(['install', '--json'], { env: { MUSTER_HOME: box.path('../fresh') } });
  expect([fresh.code, fresh.json.error.code]).toEqual([1, 'integrity_failed']);
});

test('with the registry down, an installed agent runs and update says that it could not check', async () => {
  const box = await withRegistry();
  await box.release('helper', '1.0.0');
  const server = await serve(box.registry);
  await removeRegistry(box.workspace, 'team');
  await addRegistry(box.workspace, { name: 'web', address: server.url });
  await box.install('helper');
  server.requests.length = 0;
  await box.model(['Hi']);
  expect((await box.muster(['run', 'helper', 'Hello'])).code).toBe(0);
  expect(server.requests).toEqual([]);

  await server.close();
  const { code, stdout, stderr } = await box.muster(['update']);
  expect(code).toBe(1);
  expect(stderr).toContain("Could not check 'helper'");
  expect(stdout).not.toContain('up to date');
});

test('a parent brings its sub-agents and their tools', async () => {
  const author = sandbox({
    'agents/parent.yaml': agentYaml('parent', '1.0.0', 'sub_agents: [{ name: child, when: otherwise }]'),
    'agents/child.yaml': agentYaml('child', '2.1.0', 'tools: [stock]'),
    'tool_library.yaml':
      'tools:\n  stock: { description: Counts., command: [node, ./bin/stock.cjs], read_only: true }',
    'bin/stock.cjs': "console.log(require('../data/stock.json').count)",
    'data/stock.json': '{ "count": 4711 }',
  });
  const box = await withRegistry();
  await publish(author.workspace(), 'parent', box.registry);
  await box.install('parent');
  for (const folder of [author.dir, box.registry]) rmSync(folder, { recursive: true });
  await box.model([{ calls: [['stock', {}]] }, ({ last }) => last]);
  expect((await box.muster(['run', 'parent', 'How many?', '--yes'])).stdout).toContain('4711');
  expect(box.read('muster.lock')).toContain('"sub_agents":{"child":"2.1.0"}');
});

test('merge markers in the lockfile are named, with a command that mends them', async () => {
  const box = await withRegistry();
  const pinOf = async (version: string) => {
    await box.release('helper', version);
    await box.install(`helper@${version}`);
    return box.read('muster.lock').split('\n').at(-2);
  };
  const [older, newer] = [await pinOf('1.0.0'), await pinOf('1.1.0')];
  const sound = box.read('muster.lock');
  box.write({
    'muster.lock': sound.replace(newer!, `<<<<<<< HEAD\n${older}\n=======\n${newer}\n>>>>>>> other`),
  });
  const { code, json } = await box.muster(['which', 'helper', '--json']);
  expect([code, json.error.message]).toEqual([2, 'muster.lock holds merge conflict markers.']);
  const remedy = /`muster (.*?)`/.exec(json.error.hint)![1]!;
  expect((await box.muster(remedy.split(' '))).code).toBe(0);
  expect(box.read('muster.lock')).toBe(sound);
});

test('one broken agent among ten harms no other, and list marks it', async () => {
  const names = Array.from({ length: 10 }, (_, index) => `own-${index}`);
  const box = sandbox({
    ...Object.fromEntries(names.map((name) => [`agents/${name}.yaml`, agentYaml(name)])),
    'agents/own-4.yaml': 'name: [',
  });
  const { code, stdout } = await box.muster(['agents', 'list']);
  expect(code).toBe(0);
  expect(stdout.match(/^own-\d/gm)).toEqual(names);
  expect(stdout.match(/^\S+(?=.*BROKEN)/gm)).toEqual(['own-4']);
  await box.model(['Hi']);
  expect((await box.muster(['run', 'own-5', 'Hello'])).code).toBe(0);
});
