import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  AgentRegistry,
  loadAgentConfig,
  runAgent,
  Runtime,
  type Finding,
  type RuntimeOptions,
} from '../../src/index.ts';
import { sandbox } from '../support/sandbox.ts';

const LEAK: Finding = {
  label: 'leak',
  description: 'd',
  confidence: 0.6,
  severity: 'high',
  signals: ['sig_001'],
};
const says = (name: string, ...findings: Finding[]) => ({ name, run: () => ({ findings }) });

function runtime(options: RuntimeOptions = {}, box = sandbox()) {
  return new Runtime({ cwd: box.dir, env: box.env, ...options });
}

describe('AgentRegistry', () => {
  test('keeps order, keeps the first of a name, and hands out copies', () => {
    const roster = new AgentRegistry();
    const [b, a] = [{ name: 'b' }, { name: 'constructor' }];
    roster.register(b);
    roster.register(a);
    expect(() => roster.register({ name: 'b', run: () => ({ findings: [] }) })).toThrow(
      "Agent 'b' is already registered.",
    );
    roster.getAll().pop();
    expect([roster.size, [...roster], roster.getByName('toString')]).toEqual([2, [b, a], undefined]);
    expect(roster.getByName('b')).toBe(b);
  });

  test('each runtime starts with an empty one', () => {
    const first = runtime().register(says('a'));
    expect(() => first.register(says('a'))).toThrow(/already registered/);
    expect(runtime().registry.size).toBe(0);
  });
});

describe('Runtime', () => {
  test('judges those that answer, and lists the others with their causes, in roster order', async () => {
    let wasCancelled = false;
    const panel = runtime({ timeoutSeconds: 0.2 })
      .register({
        name: 'hangs',
        run: ({ signal }) => new Promise(() => signal.addEventListener('abort', () => (wasCancelled = true))),
      })
      .register(says('one', LEAK))
      .register({ name: 'throws', run: () => Promise.reject(new Error('boom')) })
      .register(says('invents', { ...LEAK, signals: ['sig_404'] }))
      .register(says('two', LEAK));
    const output = await panel.execute('A leak.');
    expect(output.members.map(({ status }) => status)).toEqual([
      'timed_out',
      'ok',
      'failed',
      'rejected',
      'ok',
    ]);
    expect(output.members[2].cause?.message).toBe('boom');
    expect(output.findings).toMatchObject([{ confidence: 0.7, contributing_agents: ['one', 'two'] }]);
    expect([output.requires_human_review, wasCancelled]).toEqual([false, true]);
  });

  test('no findings is a result that needs review; no valid member is a failure', async () => {
    expect(await runtime().register(says('a')).execute('x')).toMatchObject({
      findings: [],
      requires_human_review: true,
    });
    const failing = runtime().register({ name: 'a', run: () => null as never });
    await expect(failing.execute('x')).rejects.toMatchObject({
      code: 'panel_failed',
      cause: { members: [{ status: 'rejected' }] },
    });
    await expect(runtime({ quorum: 2 }).register(says('a')).execute('x')).rejects.toMatchObject({
      code: 'panel_failed',
    });
  });

  test('caps concurrency, and does not count the wait for a turn', async () => {
    let [running, most] = [0, 0];
    const panel = runtime({ concurrency: 2, timeoutSeconds: 0.5 });
    for (let index = 0; index < 24; index++) {
      panel.register({
        name: `m${index}`,
        async run() {
          most = Math.max(most, ++running);
          await sleep(50);
          running--;
          return { findings: [] };
        },
      });
    }
    expect(new Set((await panel.execute('x')).members.map(({ status }) => status))).toEqual(new Set(['ok']));
    expect(most).toBe(2);
  });

  test('a member cannot change what another sees, and executions share nothing', async () => {
    const panel = runtime({
      concurrency: 1,
      extractors: [(input) => [{ text: input, source: { file: 'log', line: 7 } }]],
    })
      .register({
        name: 'vandal',
        run: ({ signals }) => (Object.assign(signals[0], { text: 'forged' }), { findings: [] }),
      })
      .register({
        name: 'reader',
        run: ({ signals }) => ({ findings: [{ ...LEAK, label: signals.map(({ text }) => text).join() }] }),
      });
    const outputs = await Promise.all([panel.execute('first'), panel.execute('second')]);
    expect(outputs.map(({ findings }) => findings[0].label)).toEqual(['first', 'second']);
  });

  test('cancelling marks the running and the waiting', async () => {
    const controller = new AbortController();
    const panel = runtime({ concurrency: 1 })
      .register({ name: 'running', run: () => new Promise(() => controller.abort()) })
      .register(says('waiting'));
    const members = [{ status: 'cancelled' }, { status: 'cancelled' }];
    await expect(panel.execute('x', { signal: controller.signal })).rejects.toMatchObject({
      code: 'cancelled',
      cause: { members },
    });
  });

  test('a member that aborts a request of its own fails alone', async () => {
    const { members } = await runtime()
      .register({ name: 'aborts', run: () => sleep(1, { findings: [] }, { signal: AbortSignal.abort() }) })
      .register(says('sound', LEAK))
      .execute('A leak.');
    expect(members.map(({ status }) => status)).toEqual(['failed', 'ok']);
  });

  test('a model agent may be written out, and is checked like a file', async () => {
    const box = sandbox();
    const model = await box.model([{ json: { findings: [LEAK] } }]);
    const output = await runtime({}, box)
      .register({ name: 'critic', instruction: 'Find faults.' })
      .execute('A leak.');
    expect(output.findings[0].contributing_agents).toEqual(['critic']);
    expect(model.requests[0].system).toContain('Find faults.');
    const misspelt = { name: 'a', instructions: 'Help.' } as never;
    await expect(runAgent(misspelt, 'Hi', { cwd: box.dir, env: box.env })).rejects.toThrow(/instruction/);
  });

  test('code and model agents sit on one panel', async () => {
    const box = sandbox({ 'agents/critic.yaml': 'name: critic\ninstruction: Find faults.' });
    await box.model([{ json: { findings: [LEAK] } }]);
    const output = await runtime({}, box)
      .register({ name: 'critic' })
      .register(says('code', LEAK))
      .execute('A leak.');
    expect(output.findings[0].contributing_agents).toEqual(['code', 'critic']);
  });
});

test('the library loads an agent by name, and holds a conversation with it', async () => {
  const box = sandbox({ 'agents/a.yaml': 'name: a\ninstruction: Remember.', 'agents/bad.yaml': 'name: bad' });
  const model = await box.model(['Noted.', 'Seven.']);
  const options = { cwd: box.dir, env: box.env };
  expect(await loadAgentConfig('a', options)).toEqual({ name: 'a', instruction: 'Remember.' });
  expect((await loadAgentConfig('a', options)).instruction).toBe('Remember.');
  await expect(loadAgentConfig('bad', options)).rejects.toMatchObject({ code: 'invalid_file' });
  const { messages } = await runAgent('a', 'It is seven.', options);
  expect((await runAgent('a', 'What is it?', { ...options, history: messages })).output).toBe('Seven.');
  expect(model.requests[1].body.messages.map(({ content }) => content)).toEqual([
    'Remember.',
    'It is seven.',
    'Noted.',
    'What is it?',
  ]);
});

test('a wait for approval counts against no time limit, which then runs on', async () => {
  const box = sandbox({
    'a.yaml': 'name: a\ninstruction: Write.\ntools: [write_file]\nlimits: { seconds: 2 }',
  });
  await box.model([{ calls: [['write_file', { path: 'out.txt', content: 'hi' }]] }, { hang: true }]);
  const approve = () => sleep(2200, true);
  const run = await runAgent('./a.yaml', 'Go.', { cwd: box.dir, env: box.env, approve }).catch((error) => ({
    error,
  }));
  expect([box.read('out.txt'), run.error.code]).toEqual(['hi', 'limit_reached']);
});
