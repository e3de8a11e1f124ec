// No model can be fetched here, so a run that completes has not used the 135M model.
import { describe, expect, it, onTestFinished } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import { replayRun } from '../../src/runners/local/replay.ts';
import { resumeRun } from '../../src/runners/local/resume.ts';
import { MusterError } from '../../src/core/errors.ts';
import type { Host } from '../../src/core/host.ts';
import { interceptHost } from '../../src/core/intercept.ts';
import { sandbox } from '../support/sandbox.ts';

const agent = (name: string, more = '') => `name: ${name}\ninstruction: You are ${name}.\n${more}`;
const FILES = {
  'agents/front.yaml': agent(
    'front',
    'sub_agents:\n  - { name: billing, when: { contains: invoice } }\n  - { name: support, when: otherwise }',
  ),
  'agents/billing.yaml': agent('billing'),
  'agents/support.yaml': agent('support'),
};
const LIGHT = ['--model', 'local/light'];
const wentTo = (name: string) =>
  expect.stringMatching(
    new RegExp(`^This message went to ${name}\\. .*local/light.*OPENAI_API_KEY.*--model`),
  );

const route = (files = {}) =>
  sandbox({ ...FILES, ...files }).muster(['run', 'front', 'My invoice', '--json', ...LIGHT]);

describe('a message that a rule routes under local/light', () => {
  it('is answered with where it went, and how to get a real reply', async () => {
    const { code, json } = await route();
    expect(code).toBe(0);
    expect(json).toEqual({
      run_id: expect.any(String),
      agent: 'front',
      status: 'completed',
      output: wentTo('billing'),
      delegated_to: ['billing'],
      usage: expect.objectContaining({ output_tokens: 0 }),
      warnings: [expect.stringContaining('only routes')],
    });
  });

  it('names the last sub-agent when routers are nested', async () => {
    const billing = agent('billing', 'sub_agents: [{ name: support, when: otherwise }]');
    expect((await route({ 'agents/billing.yaml': billing })).json.output).toEqual(wentTo('support'));
  });

  it('names a sequence, whose steps write nothing', async () => {
    const billing = 'name: billing\nkind: sequence\nsteps: [support, support]';
    expect((await route({ 'agents/billing.yaml': billing })).json.output).toEqual(wentTo('billing'));
  });

  it('is an error when the answer must match a schema', async () => {
    const { json } = await route({
      'agents/billing.yaml': agent('billing', 'output_schema: { type: object }'),
    });
    expect(json).toMatchObject({
      delegated_to: ['billing'],
      error: { code: 'model_incapable', message: expect.stringContaining('went to billing') },
    });
  });

  it('has its statement in each row of a batch, with one warning', async () => {
    const box = sandbox({ ...FILES, 'in.csv': 'input\nMy invoice\nHello\n' });
    const { code, stderr } = await box.muster(['batch', 'front', 'in.csv', '--out', 'out.csv', ...LIGHT]);
    expect(code).toBe(0);
    expect(box.read('out.csv')).toMatch(/went to billing.*went to support/s);
    expect(stderr.match(/only routes/g)).toHaveLength(1);
  });
});

describe('the words of the 135M model', () => {
  const INPUT = { text: 'My invoice', attachments: [] };
  const REPLY = {
    message: { role: 'assistant', text: 'Its words.', toolCalls: [] },
    finish: 'stop',
    usage: { input_tokens: 1, output_tokens: 1 },
  };

  function open(files: Record<string, string>) {
    const app = openApp(sandbox(files).workspace(), { model: 'local/light' });
    onTestFinished(() => app.close());
    return app;
  }
  const writing = (host: Host) =>
    interceptHost(host, async ({ method }, proceed) => (method === 'callModel' ? REPLY : proceed()));

  it('come with a warning when an agent is run directly', async () => {
    const app = open(FILES);
    expect(await app.run(await app.plan('billing'), INPUT, { wrapHost: writing })).toMatchObject({
      output: 'Its words.',
      warnings: [expect.stringMatching(/SmolLM2-135M.*often wrong/)],
    });
  });

  it('are kept when a run of 0.1.0 is resumed and replayed', async () => {
    const app = open({
      ...FILES,
      'agents/twice.yaml': 'name: twice\nkind: sequence\nsteps: [front, support]',
    });
    const as010UntilSecondStep = (host: Host) =>
      interceptHost(writing(host), async ({ method, span }, proceed) => {
        if (span.includes('2:support')) throw new MusterError('cancelled', 'Stopped.');
        return method === 'describeModel' ? { name: 'local/light', decides: false } : proceed();
      });
    const { run_id, status } = await app.run(await app.plan('twice'), INPUT, {
      wrapHost: as010UntilSecondStep,
    });
    expect(status).toBe('cancelled');

    const prompts: unknown[] = [];
    const listening = (host: Host) =>
      interceptHost(writing(host), (call, proceed) => {
        if (call.method === 'callModel') prompts.push(call.args[0].request.messages.at(-1)?.text);
        return proceed();
      });
    expect(await resumeRun(app, run_id, { wrapHost: listening })).toMatchObject({ status: 'completed' });
    expect(prompts).toEqual([expect.stringContaining('<answer from="front">\nIts words.')]);
    expect(await replayRun(app, run_id, {})).toMatchObject({ status: 'completed', output: 'Its words.' });
  });
});
