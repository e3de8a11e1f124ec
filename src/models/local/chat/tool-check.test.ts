import { expect, it, vi } from 'vitest';
import { sandbox } from '../../../../test/support/sandbox.ts';
import { SILENT_REPORTER } from '../../../core/workspace.ts';
import { requireToolCalls } from './tool-check.ts';

function checkOf(reply: { text?: string; args?: string }, rendersTools = true) {
  const toolCalls = reply.args ? [{ id: '1', name: 'track_parcel', arguments: reply.args }] : [];
  const ask = vi.fn(async () => ({
    message: { role: 'assistant' as const, text: reply.text ?? '', toolCalls },
    finish: 'stop' as const,
    usage: { input_tokens: 1, output_tokens: 1 },
  }));
  const driver = { format: 'Odd', rendersTools };
  return { name: 'local/m', driver, file: sandbox().path('checks/m.json'), reporter: SILENT_REPORTER, ask };
}

it('asks a model that can call a tool only once', async () => {
  const check = checkOf({ args: '{"id": "KX-4071"}' });
  await requireToolCalls(check);
  await requireToolCalls(check);
  expect(check.ask).toHaveBeenCalledOnce();
});

it.each([
  [{ text: 'It is in Leeds.' }, true, 'it wrote "It is in Leeds."', 1],
  [{ args: '{"id": "id"}' }, true, 'it wrote "track_parcel {"id": "id"}"', 1],
  [{}, false, 'its chat format (Odd) has no form for them', 0],
])(
  'refuses a model that cannot, with the reason, and remembers it (%#)',
  async (reply, renders, reason, asked) => {
    const check = checkOf(reply, renders);
    const refusal = { code: 'model_incapable', message: expect.stringContaining(reason) };
    await expect(requireToolCalls(check)).rejects.toMatchObject(refusal);
    await expect(requireToolCalls(check)).rejects.toMatchObject(refusal);
    expect(check.ask).toHaveBeenCalledTimes(asked);
  },
);
