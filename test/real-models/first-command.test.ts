// The main job, on the model that a user with no key gets where the hub refuses Qwen.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { SMOLLM3 } from '../../src/models/local/known-models.ts';
import { ROUTER_REQUEST } from '../plastes/answers.ts';
import { project, realModel } from './models.ts';

const TICKET = 'Subject: Billing - charged twice';

beforeAll(() => realModel(SMOLLM3.source));

it("runs the README's first command with no key, and then the agent by name", async () => {
  const box = project();
  const { code, json, stderr } = await box.muster(['new', ROUTER_REQUEST, '--try', TICKET, '--json']);
  expect(code, stderr).toBe(0);
  expect(stderr).not.toMatch(/warning|\[node-llama-cpp\]|llama_|ggml_/);
  expect(json).toMatchObject({
    analysed_by: SMOLLM3.name,
    sub_agents: [{ when: { field: 'subject', contains: 'Billing' } }, { when: 'otherwise' }],
    tests: [{ status: 'passed' }, { status: 'passed' }, { status: 'passed' }],
    run: { delegated_to: ['billing-agent'], output: expect.stringMatching(/charge/i) },
  });
  expect(json.usage.input_tokens + json.run.usage.input_tokens).toBeLessThanOrEqual(1200);
  expect(json.usage.output_tokens + json.run.usage.output_tokens).toBeLessThanOrEqual(400);

  const light = await box.muster([
    'run',
    'support-ticket-router',
    'Subject: I cannot log in',
    '--model',
    'local/light',
  ]);
  expect([light.code, light.stdout]).toEqual([0, expect.stringContaining('went to general-support-agent')]);
});

it('reads a file with a tool, and answers from it', async () => {
  const box = project({
    'a.yaml': 'name: a\ninstruction: Answer questions about files.\ntools: [read_file]',
    'note.txt': 'The secret word is marzipan.',
  });
  const { stdout, stderr } = await box.muster(['run', 'a.yaml', 'What is the word in note.txt?']);
  expect(stderr).toContain('read_file');
  expect(stdout).toMatch(/marzipan/i);
  expect(readdirSync(join(box.env.MUSTER_HOME!, 'cache', 'tool-checks'))).not.toEqual([]);
});

it('asks about a request that says nothing', async () => {
  const { code, json } = await project().muster(['new', 'Make me an agent', '--json']);
  expect([code, json.status]).toEqual([4, 'needs_clarification']);
});
