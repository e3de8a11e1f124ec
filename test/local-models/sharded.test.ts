import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { describe, expect, it } from 'vitest';
import { partsOf } from '../../src/models/local/disk.ts';
import { fetchModel, modelPath, surveyModel } from '../../src/models/local/fetch/model-file.ts';
import { SMOLLM3 } from '../../src/models/local/known-models.ts';
import { sandbox } from '../support/sandbox.ts';
import { withHub } from './hub.ts';
import { INDEX, SHARDS, json, smolLm3, under } from './weights.ts';

const { signal } = new AbortController();
const { source } = SMOLLM3;

async function setUp(files: Record<string, Buffer>) {
  const hub = await withHub(under(source.repo, files));
  const target = modelPath(hub.workspace(), source);
  return {
    ...hub,
    target,
    fetch: () => fetchModel(hub.workspace(), source, signal),
    left: () => readdirSync(dirname(target)),
  };
}

it('converts SmolLM3 from its shards, and keeps only the result', async () => {
  const hub = await setUp(smolLm3());
  expect(await hub.fetch()).toBe(join(hub.home, 'models/HuggingFaceTB/SmolLM3-3B/SmolLM3-3B.v1.gguf'));
  expect(hub.left()).toEqual([basename(hub.target)]);
  const { metadata, tensorInfos } = await gguf(hub.target, { allowLocalFile: true });
  expect(metadata).toMatchObject({
    'general.architecture': 'smollm3',
    'smollm3.rope.dimension_count': 128,
    'tokenizer.ggml.pre': 'smaug-bpe',
    'tokenizer.chat_template': 'the template',
  });
  expect(tensorInfos.map(({ name, dtype }) => `${name} ${GGMLQuantizationType[dtype]}`)).toEqual([
    'token_embd.weight Q8_0',
    'blk.0.ffn_up.weight Q4_K',
    'blk.0.ffn_down.weight Q4_K',
    'output_norm.weight F32',
  ]);
});

it('converts a folder of shards, and says which one it lacks', async () => {
  const { [SHARDS[1]]: last, ...rest } = smolLm3();
  const box = sandbox({ ...rest, 'stray.safetensors': 'not named by the index' });
  const convert = () => fetchModel(box.workspace(), { kind: 'safetensors', path: box.dir }, signal);
  await expect(convert()).rejects.toThrow(`its shard ${SHARDS[1]} is missing`);
  box.write({ [SHARDS[1]]: last! });
  expect((await gguf(await convert(), { allowLocalFile: true })).tensorInfos).toHaveLength(4);
});

it.each(['../a.safetensors', '/a.safetensors', 'a\\b.safetensors', 'a?b.safetensors', 'config.json', 7])(
  'refuses an index that names the shard %s',
  async (name) => {
    const files = { ...smolLm3(), [INDEX]: json({ weight_map: { 'model.norm.weight': name } }) };
    const hub = await setUp(files);
    await expect(hub.fetch()).rejects.toThrow('not a plain .safetensors file');
    expect(hub.asked.at(-1)?.url).toContain(INDEX);
    expect(hub.left()).toEqual([]);
    hub.write(files);
    await expect(fetchModel(hub.workspace(), { kind: 'safetensors', path: hub.dir }, signal)).rejects.toThrow(
      'not a plain .safetensors file',
    );
  },
);

it('fetches no weights of a variant that would answer badly', async () => {
  const files = smolLm3();
  const config = json({ ...JSON.parse(String(files['config.json'])), no_rope_layer_interval: 2 });
  const hub = await setUp({ ...files, 'config.json': config });
  await expect(hub.fetch()).rejects.toThrow('encodes positions');
  expect(hub.weightsFetched()).toEqual([]);
});

it('checks the disk for the sources and the result before it fetches any weights', async () => {
  const hub = await setUp(smolLm3());
  hub.faults.claimedSizes = { [`${source.repo}/${SHARDS[1]}`]: 2 ** 50 };
  const { downloadBytes, keptBytes, diskBytes } = await surveyModel(hub.workspace(), source, signal);
  expect(keptBytes / downloadBytes).toBeCloseTo(4.5 / 16);
  expect(diskBytes).toBe(downloadBytes + keptBytes);
  await expect(hub.fetch()).rejects.toMatchObject({
    code: 'file_system',
    message: expect.stringMatching(/no room for .*SmolLM3.* GiB of disk, and .* free/),
    hint: expect.stringContaining('MUSTER_HOME'),
  });
  expect(hub.weightsFetched()).toEqual([]);
});

it('counts only what is missing after a broken download, and goes on', async () => {
  const files = smolLm3({ rows: 16 });
  const hub = await setUp(files);
  hub.faults.stopAt = 1000;
  await expect(hub.fetch()).rejects.toMatchObject({ code: 'download_failed' });
  const { downloadBytes } = await surveyModel(hub.workspace(), source, signal);
  expect(downloadBytes).toBe(files[SHARDS[0]]!.length + files[SHARDS[1]]!.length - 1000);
  hub.faults.stopAt = undefined;
  await hub.fetch();
  expect(hub.left()).toEqual([basename(hub.target)]);
});

it('deletes the sources that a kill left beside the result', async () => {
  const hub = await setUp(smolLm3());
  await hub.fetch();
  mkdirSync(`${hub.target}.source`);
  writeFileSync(join(`${hub.target}.source`, SHARDS[0]), 'weights');
  await hub.fetch();
  expect(hub.left()).toEqual([basename(hub.target)]);
});

describe('a conversion that was stopped', () => {
  // Large enough for a progress bar.
  const ROWS = 6000;
  const FILES = smolLm3({ rows: ROWS });

  async function converted(files: Record<string, Buffer>) {
    return readFileSync(await (await setUp(files)).fetch());
  }

  async function stopHalfWay() {
    const hub = await setUp(FILES);
    const stop = new AbortController();
    const workspace = hub.workspace();
    const progress = (label: string, done: number, total: number) => {
      if (label.startsWith('Converting') && done > 0.7 * total) stop.abort(new Error('stopped'));
    };
    const stopping = { ...workspace, reporter: { ...workspace.reporter, progress } };
    await expect(fetchModel(stopping, source, stop.signal)).rejects.toThrow('stopped');
    expect(existsSync(hub.target)).toBe(false);
    hub.env.HF_HUB_OFFLINE = '1';
    return { ...hub, part: partsOf(hub.target)[0]! };
  }

  it('goes on with no hub, and trusts nothing after its last checkpoint', async () => {
    const hub = await stopHalfWay();
    truncateSync(hub.part, statSync(hub.part).size - 1000);
    appendFileSync(hub.part, Buffer.alloc(5_000_000, 0xff));
    await hub.fetch();
    expect(hub.progress[0]).toBeGreaterThan(0.6);
    expect(hub.progress.at(-1)).toBe(1);
    expect(readFileSync(hub.target).equals(await converted(FILES))).toBe(true);
    expect(hub.left()).toEqual([basename(hub.target)]);
  });

  it('starts again when the part is shorter than its checkpoint', async () => {
    const hub = await stopHalfWay();
    truncateSync(hub.part, 1_000_000);
    await hub.fetch();
    expect(readFileSync(hub.target).equals(await converted(FILES))).toBe(true);
  });

  it('starts again when the weights have changed', async () => {
    const hub = await stopHalfWay();
    const other = smolLm3({ rows: ROWS, seed: 2 });
    hub.write(under(`${hub.target}.source`, other));
    await hub.fetch();
    expect(readFileSync(hub.target).equals(await converted(other))).toBe(true);
    expect(hub.left()).toEqual([basename(hub.target)]);
  });

  it('comes to the same bytes after the process is killed', async () => {
    const hub = await setUp(FILES);
    // The process kills itself as it reports the half-way mark, so the test cannot miss the moment.
    hub.write({
      'a.yaml': 'name: a\ninstruction: Answer.',
      'kill.cjs': `const write = process.stderr.write.bind(process.stderr);
        process.stderr.write = (text) =>
          /^Converting .*: [5-9]\\d%/.test(text) ? process.kill(process.pid, 'SIGKILL') : write(text);`,
    });
    const args = ['run', 'a.yaml', 'Hello', '--model', SMOLLM3.name];
    await hub.muster(args, { env: { NODE_OPTIONS: `--require ${JSON.stringify(hub.path('kill.cjs'))}` } });
    expect([existsSync(hub.target), partsOf(hub.target).length]).toEqual([false, 1]);

    // The runtime here is an empty folder, so it gets as far as starting it.
    const { stderr } = await hub.muster(args);
    expect(stderr).toMatch(/did not start/);
    expect(Number(/Converting .*: (\d+)%/.exec(stderr)?.[1])).toBeGreaterThan(40);
    expect(hub.weightsFetched()).toEqual(SHARDS);
    expect(readFileSync(hub.target).equals(await converted(FILES))).toBe(true);
    expect(hub.left()).toEqual([basename(hub.target)]);
  });
});
