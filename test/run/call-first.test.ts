import { expect, test } from 'vitest';
import { usingApp } from '../../src/app/app.ts';
import type { Host } from '../../src/core/host.ts';
import { sandbox } from '../support/sandbox.ts';
import type { Script } from '../support/scripted-model.ts';

const read = (path: string) => ({ calls: [['read_file', { path }]] as [string, unknown][] });
const WRITE = { calls: [['write_file', { path: 'b', content: '' }]] as [string, unknown][] };

test.each<[string, string, Script, boolean[]]>([
  [
    'until a call has worked',
    'call_first: true',
    [read('gone'), read('a.yaml'), 'Done.'],
    [true, true, false],
  ],
  [
    'for three failed calls at most',
    'call_first: true',
    [read('x'), read('y'), read('z'), 'No.'],
    [true, true, true, false],
  ],
  ['not after the user has declined', 'call_first: true', [WRITE, 'As you wish.'], [true, false]],
  ['never unasked', '', ['Done.'], [false]],
])('a model is held to a call %s', async (_, key, script, expected) => {
  const box = sandbox({ 'a.yaml': `name: a\ninstruction: Go.\ntools: [read_file, write_file]\n${key}` });
  await box.model(script);
  const held: boolean[] = [];
  const wrapHost = (host: Host): Host => ({
    ...host,
    approve: async () => false,
    callModel: (span, call) => (held.push(call.steering?.mustCall ?? false), host.callModel(span, call)),
  });
  await usingApp(box.workspace(), {}, async (app) =>
    app.run(await app.plan(box.path('a.yaml')), { text: 'Hi', attachments: [] }, { wrapHost }),
  );
  expect(held).toEqual(expected);
});
