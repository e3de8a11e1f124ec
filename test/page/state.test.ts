import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { GenerateEvent, StreamEvent } from '../../src/server/api-types.ts';
import { addressOf, parseAddress, queryAddress } from '../../web/state/address.ts';
import { hintOnThePage, messageOnThePage } from '../../web/state/advice.ts';
import { diffLines, yamlLines } from '../../web/state/code-lines.ts';
import { formatElapsed } from '../../web/state/format.ts';
import { stagesOf } from '../../web/state/generation.ts';
import {
  attemptsOf,
  cutOff,
  describeRun,
  foldRun,
  NOT_STARTED,
  notableSteps,
} from '../../web/state/run-progress.ts';
import { BEGUN, foldWork } from '../../web/state/work.ts';

const SEEDED = { seed: 7, numRuns: 200 };

const fold = (events: object[]) => (events as StreamEvent[]).reduce(foldRun, NOT_STARTED);
const agent = (span: string, via = 'root') => ({
  type: 'agent_started',
  span,
  agent: span,
  kind: 'agent',
  via,
});
const model = (span: string) => ({ type: 'model_started', span, model: 'm' });
const tool = (span: string) => ({ type: 'tool_started', span, tool: 't', args: {} });
const delta = (text: string, final = true) => ({ type: 'text_delta', span: 'a/1', text, final });

test('work done side by side is grouped under its own agent', () => {
  const { steps } = fold([
    agent('a'),
    agent('a/1/1:b', 'delegation'),
    agent('a/1/1:bb', 'delegation'),
    model('a/1/1:bb/1'),
    model('a/1/1:b/1'),
    tool('a/1/3:t'),
  ]);
  expect(steps.map(({ depth, span }) => `${depth} ${span}`)).toEqual([
    '0 a',
    '1 a/1/1:b',
    '2 a/1/1:b/1',
    '1 a/1/1:bb',
    '2 a/1/1:bb/1',
    '1 a/1/3:t',
  ]);
});

test('a call that never finishes ends with its agent, and no other does', () => {
  const error = { code: 'model_failed', message: 'No.' };
  const run = fold([
    agent('a'),
    agent('a/b', 'step'),
    model('a/b/1'),
    tool('a/bb'),
    { type: 'agent_finished', span: 'a/b', error },
  ]);
  expect(run.steps.map(({ status }) => status)).toEqual(['running', 'failed', 'failed', 'running']);
  expect(cutOff(run).steps.map(({ status }) => status)).toEqual(['stopped', 'failed', 'failed', 'stopped']);
});

test('the answer is the final text since the last start or retry', () => {
  const start = [model('a/1'), delta('Hel'), delta('aside', false), delta('lo')];
  expect(fold(start).answer).toBe('Hello');
  expect(fold([...start, { type: 'model_retried', span: 'a/1', reason: 'Cut' }, delta('Hi')]).answer).toBe(
    'Hi',
  );
  expect(fold([...start, model('a/2')]).answer).toBe('');
});

test("a panel within a member does not change the outer panel's members", () => {
  const report = { name: 'x', status: 'ok', findings: 1, dropped: [] };
  const run = fold([
    agent('p'),
    { type: 'panel_started', span: 'p', members: ['x', 'y'], signals: 3 },
    { type: 'member_started', span: 'p/member:y', member: 'y' },
    { type: 'panel_started', span: 'p/member:y/1', members: ['x'], signals: 1 },
    { type: 'member_finished', span: 'p/member:y/1/member:x', member: 'x', report },
    { type: 'warning', span: 'p/member:y', message: 'Mind.' },
  ]);
  expect(run.panel?.members.map(({ status }) => status)).toEqual(['waiting', 'running']);
  expect(describeRun(run)).toBe('0 of 2 members done');
  expect(notableSteps(run).map(({ detail }) => detail)).toEqual(['Mind.']);
});

test('the stages follow the numbered steps, and the last one tells how it ended', () => {
  const statuses = (...events: object[]) =>
    stagesOf((events as GenerateEvent[]).reduce(foldWork, BEGUN))
      .map(({ status }) => status)
      .join(' ');
  const steps = [1, 2, 3, 4].map((number) => ({ type: 'step', message: `[${number}/4] Step` }));
  const made = (...tests: string[]) => ({
    type: 'result',
    result: { status: 'created', tests: tests.map((status) => ({ status })) },
  });

  expect(statuses(steps[0], steps[1], { type: 'step', message: '  A detail' })).toBe(
    'done running waiting waiting',
  );
  expect(statuses(steps[0], { type: 'error', error: { code: 'model_failed' } })).toBe(
    'failed waiting waiting waiting',
  );
  expect(statuses(...steps, made('passed'))).toBe('done done done done');
  expect(statuses(...steps, made('passed', 'failed'))).toBe('done done done warning');
  expect(statuses(...steps, made())).toBe('done done done stopped');
});

test('any name and any search survive an address', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (text) => {
      expect(parseAddress(addressOf('run', text, 'id'), 'create').parts).toEqual([text, 'id']);
      expect(parseAddress(queryAddress('agents', { q: text }), 'create')).toEqual({
        view: 'agents',
        parts: [],
        query: { q: text },
      });
    }),
    SEEDED,
  );
  expect(parseAddress('', 'run').view).toBe('run');
  expect(parseAddress('#/%zz', 'run').view).toBeUndefined();
});

test('colouring loses no character, and finds no key inside a block of text', () => {
  const texts = fc.string({
    unit: fc.constantFrom('a', ':', ' ', '- ', '|', '#', '+', '\n', '\r\n'),
    size: 'medium',
  });
  fc.assert(
    fc.property(texts, fc.constantFrom(yamlLines, diffLines), (text, colour) => {
      const lines = colour(text).map((pieces) => pieces.map((piece) => piece.text).join(''));
      expect(lines.join('\n')).toBe(text.trimEnd());
    }),
    SEEDED,
  );
  const keys = yamlLines('- a: |\n    b: c\n\n    d: e\n  f: g')
    .flat()
    .filter(({ tone }) => tone === 'key');
  expect(keys.map(({ text }) => text)).toEqual(['a:', 'f:']);
});

test('durations are short', () => {
  expect([12, 1540, 119_700].map(formatElapsed)).toEqual(['12 ms', '1.5 s', '2 min 0 s']);
});

test('a call that a wait cut off is stopped, and the wait starts no new attempt', () => {
  const asked = { type: 'approval_requested', approval_id: '1' };
  const run = fold([
    agent('a'),
    model('a/1'),
    asked,
    { type: 'approval_settled', approval_id: '1' },
    model('a/1'),
  ]);
  expect(attemptsOf(run).map(({ steps }) => steps.map(({ status }) => status))).toEqual([
    ['running', 'stopped', 'running'],
  ]);
});

test.each([
  ['Choose one with --tool. The nearest: a.b, c.', 'The nearest: a.b, c.'],
  ['It needs review. See `muster tools review`.', 'It needs review.'],
  ['Set a key.\nOr pass --model x.\nThen wait', 'Set a key.\nThen wait'],
  ['A well-known file -- or two. Version 1.2 is out.', 'A well-known file -- or two. Version 1.2 is out.'],
])('advice for a terminal is left out of %j', (hint, shown) => {
  expect(hintOnThePage(hint)).toBe(shown);
});

test("a message keeps a tool's own flags, and is never left empty", () => {
  for (const text of ['It failed. Unknown option --all.', 'Run `muster install`.'])
    expect(messageOnThePage(text)).toBe(text);
});
