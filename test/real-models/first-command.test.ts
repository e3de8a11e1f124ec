import { beforeAll, expect, it } from 'vitest';
import { LIGHT_WRITER } from '../../src/models/local/known-models.ts';
import { project, realModel } from './models.ts';

const REQUEST =
  "Create a 'Support-Ticket-Router' agent. When a support ticket arrives by email, read its subject line. If the subject contains 'Billing', delegate to the Billing department. Otherwise delegate to General Support.";

beforeAll(() => realModel(LIGHT_WRITER));

it("runs the README's first command with no key, and then the agent by name", async () => {
  const box = project();
  const created = await box.muster(['new', REQUEST, '--try', 'Subject: Billing - charged twice']);
  expect(created.code, created.stderr).toBe(0);
  expect(created.stderr).toContain('billing-agent');
  expect(created.stdout + created.stderr).not.toMatch(/\[node-llama-cpp\]|llama_|ggml_/);
  expect(box.read('agents/support-ticket-router/billing_agent.yaml')).toContain('created_by');

  const other = await box.muster(['run', 'support-ticket-router', 'Subject: I cannot log in', '--json']);
  expect(other.json).toMatchObject({
    status: 'completed',
    delegated_to: [expect.stringContaining('general')],
  });
  expect(other.json.output).toMatch(/\w+ \w+/);
  expect(other.json.usage.output_tokens).toBeGreaterThan(0);
});

it('asks about a request that says nothing', async () => {
  const { code, json } = await project().muster(['new', 'Make me an agent', '--json']);
  expect([code, json.status]).toEqual([4, 'needs_clarification']);
});
