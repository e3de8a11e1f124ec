// A sample is a project and a MUSTER_HOME as one release left them. Its paths start with /sample.
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { packageRoot } from '../../src/system/package.ts';
import { serveIn } from '../server/support.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';

export const SAMPLES = join(packageRoot(), 'test', 'fixtures', 'stored');
export const NEUTRAL_ROOT = '/sample';
export const RELEASES = readdirSync(SAMPLES).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));

/** The MCP server that a sample has a login to. Nothing calls it. */
export const CRM = 'https://crm.example.com/mcp';

/** Holds `project/` and `home/`. */
export const rootOf = (box: Sandbox) => dirname(box.dir);

/** All but SQLite's side files, which come and go. */
export function filesUnder(root: string) {
  const names = (readdirSync(root, { recursive: true }) as string[])
    .filter((name) => statSync(join(root, name)).isFile() && !/-(wal|shm)$/.test(name))
    .sort();
  return new Map(names.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(root, name))]));
}

const asInJson = (path: string) => JSON.stringify(path).slice(1, -1);

export function movePathsInJson(file: string, from: string, to: string) {
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll(asInJson(from), asInJson(to)));
}

export function movePaths({ home }: Sandbox, from: string, to: string) {
  movePathsInJson(join(home, 'registries.json'), from, to);
  const removed = join(home, 'removed', 'retired', 'removed.json');
  if (existsSync(removed)) movePathsInJson(removed, from, to);
  const history = new Database(join(home, 'history', 'runs.db'));
  const columns = history.prepare(
    `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'TEXT'`,
  );
  for (const [table, column] of columns.raw(true).all() as string[][]) {
    history
      .prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`)
      .run([asInJson(from), asInJson(to)]);
  }
  // The old text would stay in free pages, and the new in the side file.
  history.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  history.close();
}

export function openSample(release: string) {
  const box = sandbox();
  cpSync(join(SAMPLES, release), rootOf(box), { recursive: true });
  movePaths(box, NEUTRAL_ROOT, rootOf(box));
  return box;
}

/** Throws unless the command succeeds. */
export async function jsonOf(box: Sandbox, ...args: string[]) {
  const { code, stdout, stderr } = await box.muster([...args, '--json']);
  if (code !== 0) throw new Error(`muster ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
  return JSON.parse(stdout);
}

export async function serveTriggers(box: Sandbox, helpdesk: string) {
  const env = { HOOK: 'a secret of some length', HELPDESK: helpdesk };
  const server = await serveIn(box, ['--triggers', 'triggers.yaml'], env);
  const notify = (body: object) =>
    server.post('/triggers/alerts', body, { authorization: `Bearer ${env.HOOK}` });
  return { ...server, notify };
}
