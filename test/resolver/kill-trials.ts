// Kills installs and updates, and checks what they leave. Shared with bench/kills.ts, so it does not import the test runner.
import { deepEqual, equal, ok } from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { installAgents } from '../../src/resolver/installs/install.ts';
import { updateAgents } from '../../src/resolver/installs/update.ts';
import { readPins } from '../../src/resolver/installs/lockfile.ts';
import { addToRegistry } from '../../src/resolver/publish/write-registry.ts';
import { addRegistry } from '../../src/resolver/registries/added.ts';
import { openWorkspace } from '../../src/system/workspace.ts';
import { startCli, type CliResult, type CliRun } from '../support/cli.ts';
import { agentYaml, packageOf, textsUnder } from './packages.ts';

export type Operation = 'install' | 'update';

export interface Verdict {
  killed: boolean;
  /** Whether it died with a change under way. */
  midChange: boolean;
  state: 'old' | 'new';
}

/** Decides when the command dies. It is given the path that exists while a change is under way. */
export type Killer = (start: (env?: Record<string, string>) => CliRun, lock: string) => Promise<CliResult>;

const EDIT = 'metadata: { edited: true }\n';
const TIDY_HOME = ['agents', 'registries.json'];

function contentOf(version: string, files: number, edit = ''): Record<string, string> {
  const notes = Array.from({ length: files }, (_, index) => [
    `notes/${index}.md`,
    `${version}\n`.repeat(200),
  ]);
  return {
    ...Object.fromEntries(notes),
    [`only-${version}.md`]: version,
    'agent.yaml': agentYaml('helper', version, edit),
  };
}

export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export async function prepareTrials(root: string, files: number) {
  const [live, registry] = [join(root, 'live'), join(root, 'registry')];
  const [home, cwd] = [join(live, 'home'), join(live, 'project')];
  const folder = join(home, 'agents', 'helper');
  const env = { MUSTER_HOME: home };
  mkdirSync(cwd, { recursive: true });
  const workspace = { ...openWorkspace({ cwd, env }), project: cwd };

  await addToRegistry(registry, packageOf('helper', '1.0.0', contentOf('1.0.0', files)), '');
  await addRegistry(workspace, { name: 'team', address: registry });
  cpSync(live, join(root, 'install'), { recursive: true });
  await installAgents(workspace, ['helper']);
  writeFileSync(join(folder, 'agent.yaml'), agentYaml('helper', '1.0.0', EDIT));
  cpSync(live, join(root, 'update'), { recursive: true });
  await addToRegistry(registry, packageOf('helper', '2.0.0', contentOf('2.0.0', files)), '');

  const states = {
    install: { old: undefined, new: contentOf('2.0.0', files) },
    update: { old: contentOf('1.0.0', files, EDIT), new: contentOf('2.0.0', files, EDIT) },
  };
  const present = () => (existsSync(folder) ? textsUnder(folder) : undefined);

  /** Throws when anything is left broken. */
  return async function trial(operation: Operation, killer: Killer): Promise<Verdict> {
    rmSync(live, { recursive: true });
    cpSync(join(root, operation), live, { recursive: true });
    const lock = join(home, 'staging.lock');
    const { code } = await killer(
      (more) => startCli([operation, 'helper'], { cwd, env: { ...env, ...more } }),
      lock,
    );
    const midChange = existsSync(lock);

    const next = await startCli(['list', '--json'], { cwd, env });
    equal(next.code, 0, next.stderr);
    const state = isDeepStrictEqual(present(), states[operation].old) ? 'old' : 'new';
    deepEqual(present(), states[operation][state], 'The agent is neither old nor new.');
    const pinned = state === 'new' ? '2.0.0' : operation === 'update' ? '1.0.0' : undefined;
    equal(readPins(workspace).get('helper')?.version, pinned, 'The pin does not match the agent.');
    ok(
      readdirSync(home).every((name) => TIDY_HOME.includes(name)),
      `Debris: ${readdirSync(home).join(', ')}`,
    );
    ok(
      readdirSync(cwd).every((name) => name === 'muster.lock'),
      `Debris: ${readdirSync(cwd).join(', ')}`,
    );

    await (operation === 'install' ? installAgents : updateAgents)(workspace, ['helper']);
    deepEqual(present(), states[operation].new, 'A second attempt did not finish the job.');
    equal(readPins(workspace).get('helper')?.version, '2.0.0');
    return { killed: code !== 0, midChange, state };
  };
}

/** Kills the command `delayMs` after it starts or, with `fromLock`, after its change begins. */
export function killAfter(delayMs: number, fromLock: boolean): Killer {
  return async (start, lock) => {
    const run = start();
    let since = fromLock ? undefined : performance.now();
    const watch = setInterval(() => {
      if (existsSync(lock)) since ??= performance.now();
      if (since !== undefined && performance.now() - since >= delayMs) run.child.kill('SIGKILL');
    }, 1);
    return run.finally(() => clearInterval(watch));
  };
}
