import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const ROUTER = `name: router
instruction: Route.
sub_agents: [{ name: money, when: { contains: invoice } }, { name: rest, when: otherwise }]
agents: [{ name: money, instruction: x }, { name: rest, instruction: x }]
`;

function project(tests: string, more = '') {
  return sandbox({
    'agents/a.yaml': `name: a\ninstruction: Help.\n${more}\ntests:\n${tests}`,
    'agents/router.yaml': ROUTER,
    'tool_library.yaml': 'tools:\n  lookup: { description: Finds an order., status: needs_review }',
  });
}

test('each kind of expectation can pass and can fail', async () => {
  const box = project(
    `  - input: order 7
    stubs: { lookup: { state: shipped } }
    expect:
      delegates_to: []
      calls: [{ tool: lookup, with: { id: 7 } }]
      never_calls: [write_file]
      contains: SHIPPED
      not_contains: lost
      matches: '^\\{'
      schema: { required: [state] }`,
    'tools: [lookup, write_file]',
  );
  await box.model([
    { calls: [['lookup', { id: 7 }]] },
    ({ last }) => last,
    {
      calls: [
        ['lookup', { id: 8 }],
        ['write_file', { path: 'x', content: '' }],
      ],
    },
    'It is lost.',
  ]);
  expect(await box.muster(['test', 'a'])).toMatchObject({
    code: 0,
    stdout: '✓ order 7 (stubbed: lookup)\n1 passed, 0 failed\n',
  });
  const run = await box.muster(['test', 'a', '--json', '--junit', 'r.xml']);
  const failed = run.json.tests[0].attempts[0].checks
    .filter(({ passed }) => !passed)
    .map(({ expectation }) => expectation);
  expect([run.code, failed]).toEqual([
    1,
    ['calls', 'never_calls', 'contains', 'not_contains', 'matches', 'schema'],
  ]);
  expect(box.read('r.xml')).toMatch(/failures="1"[\s\S]*<failure message="should call lookup with \{&#34;id/);
  expect(() => box.read('x')).toThrow(/ENOENT/);
});

test.each([
  ['c.csv', '\ufeffInput;Delegates to\r\n"my invoice; again";money\r\nhello;money\r\n'],
  [
    'c.jsonl',
    '{"input":"my invoice","expect":{"delegates_to":"money"}}\n\n{"input":"hello","delegates_to":"money"}',
  ],
])('cases come from %s, and a route that code decides needs no model', async (name, content) => {
  const box = project('  - input: x');
  box.write({ [name]: content });
  const { json } = await box.muster(['test', 'router', '--cases', name, '--json']);
  expect(json.tests).toMatchObject([
    { passed: true },
    { failures: ['should delegate to money; it delegated to rest'] },
  ]);
});

test.each([
  ['input,expected\nx,y', /No case in .* expects anything/],
  ['input,matches\nx,a\ny,(', /Line 3 of .*regular expression/],
])('the case file %j is refused', async (content, message) => {
  const box = project('  - input: x');
  box.write({ 'c.csv': content });
  expect(await box.muster(['test', 'a', '--cases', 'c.csv'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test('repeats give a pass rate', async () => {
  const box = project('  - { input: q, expect: { contains: good } }');
  await box.model(['good', 'bad', 'good', 'good']);
  const run = await box.muster(['test', 'a', '--repeat', '4', '--pass-rate', '0.75', '--json']);
  expect([run.code, run.json.tests[0].pass_rate]).toEqual([0, 0.75]);
});

test('a recording replays with no key, holds no secret, and notices a changed agent', async () => {
  const box = project(
    '  - { input: q, expect: { contains: kind, rubric: It is polite. } }',
    'add_date: true',
  );
  await box.model(['A kind word about scripted-key.', { json: { reason: 'Polite.', pass: true } }]);
  const recorded = await box.muster(['test', 'a', '--record', 'tape.json']);
  expect(recorded.stdout).toContain('✓ q (rubric graded by openai/scripted)');
  expect(box.read('tape.json')).not.toContain('scripted-key');

  const env = { OPENAI_API_KEY: undefined, OPENAI_BASE_URL: undefined, MUSTER_MODEL: undefined };
  expect(await box.muster(['test', 'a', '--replay', 'tape.json'], { env })).toMatchObject({
    code: 0,
    stdout: recorded.stdout,
  });
  box.write({ 'agents/a.yaml': box.read('agents/a.yaml').replace('Help.', 'Hinder.') });
  expect(await box.muster(['test', 'a', '--replay', 'tape.json'], { env })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('has changed'),
  });
});
