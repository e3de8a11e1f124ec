// A real Prometheus and Alertmanager on loopback, which end with the test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { freePort } from '../unattended/dovecot.ts';
import { eventually } from '../unattended/support.ts';

export const PROMETHEUS = process.env.MUSTER_TEST_PROMETHEUS;
export const ALERTMANAGER = process.env.MUSTER_TEST_ALERTMANAGER;

async function start(program: string, args: string[], cwd: string) {
  const host = `127.0.0.1:${await freePort()}`;
  const child = spawn(program, [...args, '--config.file=config.json', `--web.listen-address=${host}`], {
    cwd,
  });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  onTestFinished(async () => {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  });
  const url = `http://${host}`;
  await eventually(async () =>
    expect((await fetch(`${url}/-/ready`).catch(() => undefined))?.ok, log).toBe(true),
  );
  return { host, url };
}

/** `history` is in OpenMetrics' text, with a time on each line. */
export async function startPrometheus({ config = {}, rules = [] as object[], history = '' }) {
  const { dir } = sandbox({
    'config.json': JSON.stringify({ ...config, rule_files: ['rules.json'] }),
    'rules.json': JSON.stringify({ groups: [{ name: 'shop', rules }] }),
    'history.txt': `${history}\n# EOF\n`,
  });
  const backfill = ['tsdb', 'create-blocks-from', 'openmetrics', '--quiet', 'history.txt', 'data'];
  if (history) execFileSync(join(dirname(PROMETHEUS!), 'promtool'), backfill, { cwd: dir });
  const server = await start(PROMETHEUS!, ['--storage.tsdb.path=data'], dir);
  /** The value of each series that an instant query gives. */
  async function values(query: string, time = Date.now()): Promise<number[]> {
    const reply = await fetch(
      `${server.url}/api/v1/query?${new URLSearchParams({ query, time: String(time / 1000) })}`,
    );
    return (await reply.json()).data.result.map(({ value }) => Number(value[1]));
  }
  return { ...server, values };
}

export function startAlertmanager(config: object) {
  const { dir } = sandbox({ 'config.json': JSON.stringify(config) });
  return start(ALERTMANAGER!, ['--storage.path=data', '--cluster.listen-address='], dir);
}
