// Times `muster which` with ten agents, and with 10,000 in a registry and 1,000 installed and pinned.
// Usage: npm run bench -- which [rounds]
import { table } from '../src/cli/columns.ts';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { writeArchive } from '../src/resolver/packages/archive.ts';
import { installAgents } from '../src/resolver/installs/install.ts';
import { addRegistry } from '../src/resolver/registries/added.ts';
import { archivePath, INDEX } from '../src/resolver/registries/muster-index.ts';
import { storedJson } from '../src/resolver/stored-format.ts';
import { openWorkspace } from '../src/system/workspace.ts';
import { packageOf } from '../test/resolver/packages.ts';
import { CLI } from '../test/support/cli.ts';

const rounds = Number(process.argv[2] ?? 30);
const root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-which-')));

interface World {
  cwd: string;
  home: string;
}

function write(file: string, content: string | Buffer): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

async function createWorld(published: number, installed: number): Promise<World> {
  const [cwd, home, registry] = ['project', 'home', 'registry'].map((name) =>
    join(root, String(published), name),
  );
  const names = Array.from({ length: published }, (_, index) => `agent-${index}`);
  const agents = [...names, 'spare'].map((name) => {
    const { version, hash, main, files } = packageOf(name, '1.0.0');
    write(join(registry, archivePath(name, version)), writeArchive(files));
    return [name, { description: `Does the job of ${name}.`, versions: { [version]: { hash, main } } }];
  });
  write(join(registry, INDEX), storedJson({ agents: Object.fromEntries(agents) }));
  write(join(cwd, 'agents', 'own.yaml'), 'name: own\ninstruction: Help.\n');
  const workspace = openWorkspace({ cwd, env: { MUSTER_HOME: home } });
  await addRegistry(workspace, { name: 'team', address: registry });
  await installAgents(workspace, names.slice(0, installed));
  return { cwd, home };
}

function time({ cwd, home }: World, args: string[]): number {
  rmSync(join(home, 'agents', 'spare'), { recursive: true, force: true });
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd,
    env: { ...process.env, MUSTER_HOME: home },
  });
  if (status !== 0) throw new Error(String(stderr));
  return performance.now() - began;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

try {
  const [small, large] = [await createWorld(10, 10), await createWorld(10_000, 1000)];
  const cases = Object.entries({
    'node -e 0': ['-e', '0'],
    installed: [CLI, 'which', 'agent-7'],
    project: [CLI, 'which', 'own'],
    bundled: [CLI, 'which', 'default-agent'],
    'first use': [CLI, 'which', 'spare'],
  }).map(([label, args]) => ({ label, args, few: [] as number[], many: [] as number[] }));
  // In turns, so that the machine's moods fall on all alike.
  for (let round = 0; round < rounds; round++) {
    for (const { args, few, many } of cases) {
      few.push(time(small, args));
      many.push(time(large, args));
    }
  }
  const bare = median(cases[0].few);
  const rows = cases.map(({ label, few, many }) => [
    label,
    ...[median(few), median(few) - bare, median(many)].map((ms) => `${ms.toFixed(0)} ms`),
    (median(many) / median(few)).toFixed(2),
  ]);
  console.log(table([[`median of ${rounds}`, 'ten', 'above Node', '10,000 and 1,000', 'ratio'], ...rows]));
} finally {
  rmSync(root, { recursive: true, force: true });
}
