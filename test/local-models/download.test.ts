import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { fetchModel, modelPath } from '../../src/models/local/fetch/model-file.ts';
import type { HubSource } from '../../src/models/local/reference.ts';
import { withHub, type Faults } from './hub.ts';

const NAME = 'acme/tiny-GGUF/tiny.gguf';
const SOURCE: HubSource = { kind: 'hub', repo: 'acme/tiny-GGUF', file: 'tiny.gguf' };
const BYTES = randomBytes(5 * 1024 * 1024);
const MIB = 1024 * 1024;

async function setUp(faults?: Faults) {
  const hub = await withHub({ [NAME]: BYTES }, faults);
  const target = modelPath(hub.workspace(), SOURCE);
  return {
    ...hub,
    target,
    fetch: (signal = new AbortController().signal, source = SOURCE) =>
      fetchModel(hub.workspace(), source, signal),
    left: () => readdirSync(dirname(target)),
    isWhole: () => readFileSync(target).equals(BYTES),
  };
}

it('fetches once, shows progress, and sends the token to the hub alone', async () => {
  const hub = await setUp();
  hub.env.HF_TOKEN = 'hf_secret';
  expect(await hub.fetch()).toBe(hub.target);
  expect(hub.isWhole()).toBe(true);
  expect(hub.progress.at(-1)).toBe(1);
  expect(hub.left()).toEqual(['tiny.gguf']);
  expect(hub.asked[0]?.headers.authorization).toBe('Bearer hf_secret');
  expect(hub.downloads.map(({ headers }) => headers.authorization)).toEqual([undefined]);

  hub.asked.length = 0;
  await hub.fetch();
  expect(hub.asked).toEqual([]);
});

it('picks up a connection that keeps breaking', async () => {
  const hub = await setUp({ cutAfter: 2 * MIB });
  await hub.fetch();
  expect(hub.isWhole()).toBe(true);
  expect(hub.downloads.slice(1).every(({ headers }) => headers.range)).toBe(true);
});

it('loses no byte that came before a break', async () => {
  const hub = await setUp({ cutAfter: 100 });
  hub.files[NAME] = BYTES.subarray(0, 300);
  await hub.fetch();
  expect(hub.downloads.map(({ headers }) => headers.range)).toEqual([undefined, 'bytes=100-', 'bytes=200-']);
});

it.each([false, true])(
  'fails when no more comes, and goes on next time (ranges ignored: %s)',
  async (ignoreRange) => {
    const hub = await setUp({ stopAt: MIB, ignoreRange });
    await expect(hub.fetch()).rejects.toMatchObject({ code: 'download_failed', retryable: true });
    expect(existsSync(hub.target)).toBe(false);

    hub.faults.stopAt = undefined;
    await hub.fetch();
    expect(hub.downloads.at(-1)?.headers.range).toMatch(/^bytes=[1-9]\d*-$/);
    expect(hub.isWhole()).toBe(true);
  },
);

it('does not continue a part of an older version', async () => {
  const hub = await setUp({ stopAt: MIB });
  hub.files[NAME] = randomBytes(BYTES.length);
  await expect(hub.fetch()).rejects.toThrow(/stopped after/);
  hub.files[NAME] = BYTES;
  hub.faults.stopAt = undefined;
  await hub.fetch();
  expect(hub.isWhole()).toBe(true);
  expect(hub.left()).toEqual(['tiny.gguf']);
});

it('keeps nothing that fails its checksum', async () => {
  const hub = await setUp({ corrupt: true });
  await expect(hub.fetch()).rejects.toMatchObject({ code: 'integrity_failed' });
  expect(hub.left()).toEqual([]);
});

it('can be cancelled, as can a caller that waits for it, and keeps what has come', async () => {
  const hub = await setUp({ stopAt: MIB, hang: true });
  const [first, second] = [new AbortController(), new AbortController()];
  const fetching = hub.fetch(first.signal);
  await vi.waitFor(() => expect(hub.progress.at(-1)).toBe(MIB / BYTES.length), 30_000);
  const waiting = hub.fetch(second.signal);
  second.abort(new Error('second'));
  await expect(waiting).rejects.toThrow('second');
  first.abort(new Error('first'));
  await expect(fetching).rejects.toThrow('first');
  expect(hub.left().map((name) => statSync(join(dirname(hub.target), name)).size)).toEqual([MIB]);
});

it('is fetched once when several processes want it', async () => {
  const hub = await setUp();
  hub.write({ 'a.yaml': 'name: a\ninstruction: Answer.' });
  const args = ['run', 'a.yaml', 'Hello', '--model', `local/${NAME}`];
  const results = await Promise.all([1, 2, 3].map(() => hub.muster(args)));
  // The runtime here is an empty folder, so each gets as far as starting it.
  for (const { stderr } of results) expect(stderr).toMatch(/did not start/);
  expect(hub.isWhole()).toBe(true);
  expect(hub.downloads).toHaveLength(1);
  expect(hub.read('npm.log').trim().split('\n')).toHaveLength(1);
});

it('finds a quantisation that is not under its usual name', async () => {
  const hub = await setUp();
  hub.files['acme/tiny-GGUF/tiny.q8_0.gguf'] = Buffer.from('weights');
  const path = await hub.fetch(undefined, { ...SOURCE, file: 'tiny-Q8_0.gguf', quantisation: 'Q8_0' });
  expect(readFileSync(path, 'utf8')).toBe('weights');
});

it('says what the hub answered, and asks nothing when offline', async () => {
  const hub = await setUp({ status: 401 });
  await expect(hub.fetch()).rejects.toMatchObject({
    code: 'model_unavailable',
    message: expect.stringContaining('refused it with 401'),
    hint: expect.stringContaining('HF_TOKEN'),
  });
  hub.env.HF_HUB_OFFLINE = '1';
  await expect(hub.fetch()).rejects.toThrow(/HF_HUB_OFFLINE is set/);
  expect(hub.asked).toHaveLength(1);
});

it('takes a copy in MUSTER_MODELS_FOLDER in place of the hub', async () => {
  const hub = await setUp();
  hub.write({ [`copies/${NAME}`]: 'weights' });
  hub.env.MUSTER_MODELS_FOLDER = 'copies';
  expect(await hub.fetch()).toBe(hub.path(`copies/${NAME}`));
  expect(hub.asked).toEqual([]);
});
