import { expect, test } from 'vitest';
import { readToolLibrary } from '../../src/config/tool-library.ts';
import { sandbox } from '../support/sandbox.ts';
import { fixture, serve } from './support.ts';

function project() {
  const box = sandbox({
    'tool_library.yaml': `tools:
  # Ask the shop.
  refund:
    description: Refunds an order.
    parameters: { type: object, properties: { id: { type: string } }, required: [id] }
    status: needs_review
`,
    'agents/desk/agent.yaml':
      'name: desk\ninstruction: Help.\nsub_agents: [{ name: billing, agent: ./billing.yaml }]',
    'agents/desk/billing.yaml': 'name: billing\ninstruction: Refund.\ntools: [refund]',
    'refund.cjs':
      'if (process.argv[2] === "0") process.exit(1); console.log("refunded", process.argv.slice(2).join())',
  });
  return {
    box,
    review: (...args: string[]) => box.muster(['tools', 'review', '--json', ...args]),
    entry: () => readToolLibrary(box.path('tool_library.yaml')).tools.refund,
  };
}

test('shows each flagged tool and who uses it, and approves none that cannot run', async () => {
  const { review } = project();
  expect((await review()).json).toMatchObject([{ name: 'refund', used_by: [{ name: 'billing' }] }]);
  expect(await review('refund', '--approve')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no way to run'),
  });
  expect(await review('refnd')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean refund?'),
  });
});

test('a command is bound, tried, and approved only when the try works', async () => {
  const { box, review, entry } = project();
  const failed = await review(
    'refund',
    '--command',
    'node refund.cjs {id} "for {why}"',
    '--try',
    '{"id":"0","why":"x"}',
    '--approve',
  );
  expect(failed.code).toBe(1);
  expect(entry()).toMatchObject({ status: 'needs_review', parameters: { required: ['id', 'why'] } });

  const { json } = await review('refund', '--try', '{"id":"7","why":"fun"}', '--approve');
  expect(json).toMatchObject({ status: 'ready', result: { text: 'refunded 7,for fun' } });
  expect(box.read('tool_library.yaml')).toContain('# Ask the shop.');
  expect((await review()).json).toEqual([]);
});

test('an HTTP call carries the parameters, and a new binding replaces the old and needs review again', async () => {
  const { review, entry } = project();
  const { url, requests } = await serve();
  await review('refund', '--http', `POST ${url}/refunds`, '--try', '{"id":"7"}', '--approve');
  expect(requests).toMatchObject([{ method: 'POST', url: '/refunds', body: '{"id":"7"}' }]);

  const { json } = await review(
    'refund',
    '--mcp',
    `node "${fixture('stdio.mjs')}"`,
    '--tool',
    'echo',
    '--try',
    '{"text":"hi"}',
  );
  expect(json).toMatchObject({
    status: 'needs_review',
    kind: 'mcp',
    read_only: true,
    result: { text: 'hi' },
  });
  expect(entry().http).toBeUndefined();
});
