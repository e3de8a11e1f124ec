import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { findObstacle, refusalFile } from '../../src/models/local/default-model.ts';
import { DEFAULT_MODEL, EMBEDDER } from '../../src/models/local/known-models.ts';
import { createLocalModels } from '../../src/models/local/local-models.ts';
import { localStatus } from '../../src/models/local/status.ts';
import { listening, withHub } from './hub.ts';

const { signal } = new AbortController();
const GIB = 1024 ** 3;
const AMPLE = { total: 16 * GIB, available: 8 * GIB };
const DEFAULT_FILE = { [`${DEFAULT_MODEL.repo}/${DEFAULT_MODEL.file}`]: Buffer.alloc(4096, 1) };
const HELLO = { system: '', messages: [{ role: 'user' as const, text: 'Hello' }], tools: [] };

describe('the default model', () => {
  it('is used when the hub has it, unless memory is short', async () => {
    const workspace = (await withHub(DEFAULT_FILE)).workspace();
    expect(await findObstacle(workspace, signal, AMPLE)).toBeUndefined();
    expect(await findObstacle(workspace, signal, { total: 4 * GIB, available: 4 * GIB })).toMatch(
      /there is 4 GiB/,
    );
    expect(await findObstacle(workspace, signal, { ...AMPLE, available: GIB })).toMatch(/free memory/);
  });

  it('is not asked for again until a day after a refusal, or until there is a token', async () => {
    const hub = await withHub(DEFAULT_FILE, { status: 403 });
    const find = () => findObstacle(hub.workspace(), signal, AMPLE);
    expect(await find()).toMatch(/refused it with 403$/);
    hub.faults.status = undefined;
    expect(await find()).toMatch(/refused it with 403 less than a day ago/);
    expect(hub.asked).toHaveLength(1);

    hub.env.HF_TOKEN = 'hf_token';
    expect(await find()).toBeUndefined();
    hub.env.HF_TOKEN = undefined;
    const file = refusalFile(hub.workspace());
    const at = new Date(Date.now() - 25 * 3600 * 1000);
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), at }));
    expect(await find()).toBeUndefined();
  });

  it('is asked for again after the hub was down', async () => {
    const hub = await withHub(DEFAULT_FILE, { status: 503 });
    expect(await findObstacle(hub.workspace(), signal, AMPLE)).toMatch(/answered 503/);
    await hub.closeHub();
    expect(await findObstacle(hub.workspace(), signal, AMPLE)).toMatch(/could not be reached/);
    expect(existsSync(refusalFile(hub.workspace()))).toBe(false);
  });

  it('does not fall back when its download breaks', async () => {
    const hub = await withHub(DEFAULT_FILE, { stopAt: 100 });
    const opening = createLocalModels(hub.workspace(), AMPLE).open(undefined, {}, signal);
    await expect(opening).rejects.toMatchObject({ code: 'download_failed' });
    expect(hub.warnings).toEqual([]);
  });

  it('is kept once chosen, though memory then runs low', async () => {
    const hub = await withHub(DEFAULT_FILE);
    const memory = { ...AMPLE };
    const models = createLocalModels(hub.workspace(), memory);
    // The runtime here is an empty folder, so it gets as far as starting it.
    await expect(models.open(undefined, {}, signal)).rejects.toThrow(/did not start/);
    memory.available = GIB;
    await expect(models.open(undefined, {}, signal)).rejects.toThrow(/did not start/);
    expect(hub.warnings).toEqual([]);
  });

  it('falls back with one line, and fetches nothing yet', async () => {
    const hub = await withHub({}, { status: 403 });
    const models = createLocalModels(hub.workspace(), AMPLE);
    const [model] = await Promise.all([
      models.open(undefined, {}, signal),
      models.open(undefined, {}, signal),
    ]);
    await models.open(undefined, {}, signal);
    expect(model.traits).toMatchObject({ name: 'local/light', decides: false });
    expect(hub.warnings).toEqual([
      expect.stringMatching(/^.*403.*local\/light.*cannot choose tools.*OPENAI_API_KEY.*$/),
    ]);
    expect(hub.asked.map(({ url }) => url)).toEqual([expect.stringContaining(DEFAULT_MODEL.repo)]);
    expect(existsSync(hub.path('npm.log'))).toBe(false);
  });
});

describe('with no hub', () => {
  it('says what was tried when words are needed', async () => {
    const model = await createLocalModels(listening().workspace(), AMPLE).open(undefined, {}, signal);
    await expect(model.generate(HELLO, () => {}, signal)).rejects.toMatchObject({
      code: 'model_unavailable',
      message: expect.stringMatching(/Qwen.*SmolLM2.*HF_HUB_OFFLINE/),
      hint: expect.stringContaining('OPENAI_API_KEY'),
    });
  });

  it('opens local/light in silence, and never lets it choose a tool', async () => {
    const box = listening();
    const model = await createLocalModels(box.workspace()).open('light', {}, signal);
    const tools = [{ name: 'shell', description: '', parameters: {}, readOnly: false }];
    await expect(model.generate({ ...HELLO, tools }, () => {}, signal)).rejects.toMatchObject({
      code: 'model_incapable',
    });
    expect(box.warnings).toEqual([]);
  });

  it('has no embedder, and warns once of that', async () => {
    const box = listening();
    const models = createLocalModels(box.workspace());
    expect(await models.embedder('cached')).toBeUndefined();
    expect(box.warnings).toEqual([]);
    expect(await models.embedder('fetch')).toBeUndefined();
    expect(await models.nearness('Hello', [['greetings']], signal)).toBeNull();
    expect(box.warnings).toEqual([expect.stringContaining(EMBEDDER.repo)]);
    await models.close();
  });

  it('tells doctor what is missing', async () => {
    const checks = await localStatus(listening().workspace());
    expect(checks.map(({ ok, hint }) => [ok, Boolean(hint)])).toEqual(checks.map(() => [false, true]));
    expect(checks).toHaveLength(4);
  });
});

it('does not ask for a missing embedder with each message', async () => {
  const hub = await withHub({}, { status: 503 });
  const models = createLocalModels(hub.workspace());
  for (const text of ['one', 'two']) expect(await models.nearness(text, [['numbers']], signal)).toBeNull();
  expect(hub.asked).toHaveLength(1);
});

it('does not hide a broken download of the embedder', async () => {
  const hub = await withHub({ [`${EMBEDDER.repo}/config.json`]: Buffer.from('{}') }, { corrupt: true });
  await expect(createLocalModels(hub.workspace()).embedder('fetch')).rejects.toMatchObject({
    code: 'integrity_failed',
  });
});
