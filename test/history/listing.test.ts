import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LISTED_STATUSES, listedStatusOf } from '../../src/history/records.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually } from '../unattended/support.ts';
import { appIn, PROJECT, say, storeBytes } from './support.ts';

const WORDS = ['refund', 'Straße', '保証期間', 'KX-40917', 'say "hi"', 'a*b OR c', '100%'];

test('each filter, alone or with others, gives what a walk through all runs would', async () => {
  const box = sandbox({ ...PROJECT, 'ab.yaml': 'name: ab\ninstruction: Help.\ntools: [pay]' });
  await box.model(({ last }) => {
    if (last.startsWith('fail')) return { status: 400, text: 'No' };
    if (last.startsWith('wait')) return { calls: [['pay', {}]] };
    return last.startsWith('hang') ? { hang: true } : 'Fine.';
  });
  const app = appIn(box);
  const stopper = new AbortController();
  const inputs = new Map<string, string>();
  const hanging = [];
  for (let index = 0; index < 35; index++) {
    const [id, fate] = [`r${index}`, ['pass', 'fail', 'wait', 'hang', 'stop'][index % 5]];
    inputs.set(id, `${fate} ${WORDS[index % 7]} ${WORDS[(index >> 2) % 7]}`);
    const signal = fate === 'stop' ? AbortSignal.abort() : stopper.signal;
    const run = app.run(await app.plan(index % 2 ? './a.yaml' : './ab.yaml'), say(inputs.get(id)!), {
      id,
      signal,
    });
    if (fate === 'hang') hanging.push(run);
    await (fate === 'hang' ? eventually(async () => expect(await app.history.get(id)).toBeDefined()) : run);
  }
  // As if its process had died.
  const owner = JSON.stringify({ space: 'elsewhere', pid: 1 });
  await app.history.use((database) =>
    database.exec(`UPDATE runs SET owner = '${owner}', seen_at = 0 WHERE id = 'r8'`),
  );
  const all = await app.history.list({ limit: 100 });
  expect(new Set(all.map(listedStatusOf))).toEqual(new Set(LISTED_STATUSES));

  const maybe = <T>(...values: T[]) => fc.constantFrom(undefined, ...values);
  const filters = fc.record({
    agent: maybe('a', 'ab', 'A'),
    status: maybe(...LISTED_STATUSES),
    search: maybe('REFUND', 'efun', 'straße', '証期間', 'kx-409 refund', '"hi"', 'a*b', '100%', 'absent'),
    limit: fc.integer({ min: 1, max: 12 }),
    before: maybe('r30', 'r9'),
  });
  await fc.assert(
    fc.asyncProperty(filters, async (filter) => {
      const { agent, status, search = '', limit, before } = filter;
      const wanted = all
        .slice(all.findIndex(({ run_id }) => run_id === before) + 1)
        .filter(
          (run) =>
            (agent ?? run.agent) === run.agent && (status ?? listedStatusOf(run)) === listedStatusOf(run),
        )
        .filter(({ run_id }) =>
          search
            .toLowerCase()
            .split(' ')
            .every((word) => inputs.get(run_id)!.toLowerCase().includes(word)),
        );
      const ids = (runs: typeof all) => runs.map(({ run_id }) => run_id);
      expect(ids(await app.history.list(filter))).toEqual(ids(wanted.slice(0, limit)));
    }),
    { seed: 20, numRuns: 400 },
  );
  await expect(app.history.list({ search: 'a b' })).rejects.toMatchObject({ code: 'invalid_input' });
  stopper.abort();
  await Promise.all(hanging);
});

test('a search follows a run that is resumed, and the index forgets one that is pruned', async () => {
  const box = sandbox(PROJECT);
  await box.model([{ status: 400, text: 'Overloaded' }, 'ЖЩЮЯ', 'Fine.']);
  const found = async (...flags: string[]) =>
    (await box.muster(['runs', 'list', ...flags, '--json'])).json.length;
  await box.muster(['run', './a.yaml', 'Hello']);
  expect(await found('--search', 'overloaded', '--status', 'failed')).toBe(1);
  await box.muster(['runs', 'resume', 'last']);
  expect([
    await found('--search', 'overloaded'),
    await found('--search', 'щюя', '--status', 'completed'),
  ]).toEqual([0, 1]);

  await box.muster(['run', './a.yaml', 'Another']);
  const indexed = Buffer.from('щюя').toString('latin1');
  expect(storeBytes(box)).toContain(indexed);
  await box.muster(['runs', 'prune', '--keep', '1']);
  expect(storeBytes(box)).not.toContain(indexed);
  expect(await found('--search', 'another')).toBe(1);
});

test('`runs stop` ends a run in another process, and the request does not outlive it', async () => {
  const box = sandbox(PROJECT);
  const model = await box.model([{ hang: true }, { text: 'Fine.', delayMs: 600 }]);
  const run = box.muster(['run', './a.yaml', 'Hello']);
  await eventually(() => expect(model.requests).toHaveLength(1));
  expect((await box.muster(['runs', 'stop', 'last', '--json'])).json.status).toBe('cancelled');
  expect((await run).code).toBe(130);
  expect((await box.muster(['runs', 'resume', 'last'])).stdout).toBe('Fine.\n');
  expect((await box.muster(['runs', 'stop', 'last'])).stdout).toContain('had ended: completed');
});
