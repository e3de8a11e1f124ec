import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { chooseDefault, predictDefault } from '../../src/models/local/default-model.ts';
import { fetchModel } from '../../src/models/local/fetch/model-file.ts';
import { EMBEDDER, QWEN, SMOLLM3 } from '../../src/models/local/known-models.ts';
import { createLocalModels } from '../../src/models/local/local-models.ts';
import { refusalFile } from '../../src/models/local/refusals.ts';
import { localStatus } from '../../src/models/local/status.ts';
import { listening, withHub } from './hub.ts';
import { QWEN_FILE, QWEN_ON_HUB, SHARDS, SMOLLM3_ON_HUB, under } from './weights.ts';

const { signal } = new AbortController();
const GIB = 1024 ** 3;
const AMPLE = { total: 16 * GIB, available: 8 * GIB };
const BOTH = { ...QWEN_ON_HUB, ...SMOLLM3_ON_HUB };
const HELLO = { system: '', messages: [{ role: 'user' as const, text: 'Hello' }], tools: [] };

type Box = ReturnType<typeof listening>;

/** The model's name, and then why each better one does not serve. */
async function choice(box: Box, memory = AMPLE) {
  const { model, passedOver } = await chooseDefault(box.workspace(), signal, memory);
  return [model?.name, ...passedOver.map(({ reason }) => reason)];
}

const open = (box: Box) => createLocalModels(box.workspace(), AMPLE).open(undefined, {}, signal);
const saying = (pattern: RegExp) => expect.stringMatching(pattern);
/** The runtime here is an empty folder, so opening a model gets as far as starting it. */
const FETCHED = /did not start/;

describe('the default model', () => {
  it('is Qwen, then SmolLM3, then none, as the hub serves them', async () => {
    const refused = saying(/refused it with 404/);
    expect(await choice(await withHub(BOTH))).toEqual([QWEN.name]);
    expect(await choice(await withHub(SMOLLM3_ON_HUB))).toEqual([SMOLLM3.name, refused]);
    expect(await choice(await withHub({}))).toEqual([undefined, refused, refused]);
  });

  it('is the first that fits in memory', async () => {
    const hub = await withHub(BOTH);
    expect(await choice(hub, { total: 5 * GIB, available: 4 * GIB })).toEqual([
      SMOLLM3.name,
      saying(/there is 5 GiB/),
    ]);
    const short = saying(/free memory/);
    expect(await choice(hub, { ...AMPLE, available: GIB })).toEqual([undefined, short, short]);
  });

  it('is the first that fits on the disk', async () => {
    const claimedSizes = { [QWEN_FILE]: 2 ** 50 };
    const hub = await withHub(BOTH, { claimedSizes });
    const short = saying(/of disk, and .* free/);
    expect(await choice(hub)).toEqual([SMOLLM3.name, short]);
    Object.assign(claimedSizes, { [`${SMOLLM3.source.repo}/${SHARDS[0]}`]: 2 ** 50 });
    expect(await choice(hub)).toEqual([undefined, short, short]);
    expect(existsSync(hub.home)).toBe(false);
  });

  it('is announced once, before anything is stored or installed', async () => {
    const hub = await withHub(SMOLLM3_ON_HUB);
    const workspace = hub.workspace();
    const heard: unknown[][] = [];
    const note = (text: string) =>
      void heard.push([text, hub.weightsFetched(), existsSync(`${hub.home}/models/HuggingFaceTB`)]);
    const models = createLocalModels({ ...workspace, reporter: { ...workspace.reporter, note } }, AMPLE);
    for (let agent = 0; agent < 2; agent++)
      await expect(models.open(undefined, {}, signal)).rejects.toThrow(FETCHED);
    const notice =
      /run HuggingFaceTB.SmolLM3-3B.*Qwen.*404.*downloads [\d.]+ KiB.*keeps about [\d.]+ KiB in .*SmolLM3-3B.*--model/s;
    expect(heard).toEqual([[saying(notice), [], false], expect.arrayContaining([saying(/^Installing/)])]);
    expect(hub.weightsFetched()).toEqual(SHARDS);
    expect(hub.warnings).toEqual([]);
  });

  it.each(['0', '1'])(
    'is SmolLM3 once that is here, with no word and no request (offline: %s)',
    async (offline) => {
      const hub = await withHub(BOTH);
      await expect(createLocalModels(hub.workspace()).open(SMOLLM3.source.repo, {}, signal)).rejects.toThrow(
        FETCHED,
      );
      hub.asked.length = hub.notes.length = 0;
      hub.env.HF_HUB_OFFLINE = offline;
      await expect(open(hub)).rejects.toThrow(FETCHED);
      expect([hub.asked, hub.notes, hub.warnings]).toEqual([[], [], []]);
      expect(await predictDefault(hub.workspace(), AMPLE)).toMatchObject({ model: SMOLLM3 });
    },
  );

  it('is Qwen when both are here', async () => {
    const hub = await withHub(BOTH);
    for (const { source } of [SMOLLM3, QWEN]) await fetchModel(hub.workspace(), source, signal);
    expect(await choice(hub)).toEqual([QWEN.name]);
  });

  it('is converted from MUSTER_MODELS_FOLDER without asking the hub', async () => {
    const hub = await withHub(BOTH);
    hub.write(under('copies', SMOLLM3_ON_HUB));
    hub.env.MUSTER_MODELS_FOLDER = 'copies';
    await expect(open(hub)).rejects.toThrow(FETCHED);
    expect(hub.notes[0]).toMatch(/SmolLM3.*converts its weights/s);
    expect(hub.asked).toEqual([]);
  });

  it('is not asked for again until a day after a refusal, or until there is a token', async () => {
    const hub = await withHub(BOTH, { status: 403 });
    await choice(hub);
    hub.faults.status = undefined;
    const remembered = saying(/refused it with 403 less than a day ago/);
    expect(await choice(hub)).toEqual([undefined, remembered, remembered]);
    expect(hub.asked).toHaveLength(2);

    hub.env.HF_TOKEN = 'hf_token';
    expect(await choice(hub)).toEqual([QWEN.name]);
    hub.env.HF_TOKEN = undefined;
    const file = refusalFile(hub.workspace());
    const at = new Date(Date.now() - 25 * 3600 * 1000).toISOString();
    writeFileSync(file, readFileSync(file, 'utf8').replace(/"at":"[^"]*"/g, `"at":"${at}"`));
    expect(await choice(hub)).toEqual([QWEN.name]);
  });

  it("is not held back by 0.1.0's record of a refusal", async () => {
    const hub = await withHub(SMOLLM3_ON_HUB);
    const asked = `${new URL(hub.env.HF_ENDPOINT!).host} without a token`;
    hub.write({
      [refusalFile(hub.workspace())]: JSON.stringify({ format: 1, asked, at: new Date(), reason: 'refused' }),
    });
    expect(await choice(hub)).toEqual([SMOLLM3.name, saying(/404/)]);
  });

  it('is asked for again after the hub was down', async () => {
    const hub = await withHub(BOTH, { status: 503 });
    expect(await choice(hub)).toEqual([undefined, saying(/answered 503/), saying(/answered 503/)]);
    await hub.closeHub();
    expect(await choice(hub)).toEqual([
      undefined,
      saying(/could not be reached/),
      saying(/could not be reached/),
    ]);
    expect(existsSync(refusalFile(hub.workspace()))).toBe(false);
  });

  it('does not fall back when its download breaks', async () => {
    const hub = await withHub(BOTH, { stopAt: 100 });
    await expect(open(hub)).rejects.toMatchObject({ code: 'download_failed' });
    expect(hub.warnings).toEqual([]);
  });

  it('goes on with the one that it began, though a better can now be had', async () => {
    const hub = await withHub(BOTH, { stopAt: 1000 });
    await expect(fetchModel(hub.workspace(), SMOLLM3.source, signal)).rejects.toThrow(/stopped after/);
    expect(await choice(hub)).toEqual([SMOLLM3.name, saying(/already on this machine/)]);
  });

  it('is kept once chosen, though memory then runs low', async () => {
    const hub = await withHub(BOTH);
    const memory = { ...AMPLE };
    const models = createLocalModels(hub.workspace(), memory);
    await expect(models.open(undefined, {}, signal)).rejects.toThrow(FETCHED);
    memory.available = GIB;
    await expect(models.open(undefined, {}, signal)).rejects.toThrow(FETCHED);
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
      saying(/^.*Qwen.*403.*SmolLM3.*403.*local\/light.*cannot choose tools.*360 MB.*OPENAI_API_KEY.*$/),
    ]);
    expect(hub.asked.map(({ url }) => url)).toEqual([saying(/Qwen/), saying(/SmolLM3/)]);
    expect(existsSync(hub.path('npm.log'))).toBe(false);
  });

  it('is shown by doctor, with why a better one is not, and with no request', async () => {
    const hub = await withHub(SMOLLM3_ON_HUB);
    const shown = async () =>
      (await localStatus(hub.workspace(), AMPLE)).find(({ name }) => name === 'Embedded model');
    await expect(open(hub)).rejects.toThrow(FETCHED);
    hub.asked.length = 0;
    expect(await shown()).toMatchObject({
      ok: true,
      detail: saying(/^HuggingFaceTB.SmolLM3-3B, at .*gguf.*Qwen.*404/),
    });
    expect(hub.asked).toEqual([]);
  });
});

describe('with no hub', () => {
  it('says what was tried when words are needed', async () => {
    const model = await createLocalModels(listening().workspace(), AMPLE).open(undefined, {}, signal);
    await expect(model.generate(HELLO, () => {}, signal)).rejects.toMatchObject({
      code: 'model_unavailable',
      message: expect.stringMatching(/Qwen.*SmolLM3.*SmolLM2.*HF_HUB_OFFLINE/),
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
