import { describe, expect, test } from 'vitest';
import { drawBoard } from '../../src/cli/panel/live-board.ts';
import { styleFor } from '../../src/cli/terminal.ts';
import { sandbox } from '../support/sandbox.ts';

const finding = (label: string, more = {}) => ({
  label,
  description: 'Why.',
  confidence: 0.6,
  severity: 'high',
  signals: ['sig_002'],
  ...more,
});
const found = (...findings: object[]) => ({ json: { findings } });
const INPUT = 'Title\n\nPayment is due\nin 900 days.';

function project(panel = 'members: [a, ./b.yaml]') {
  const agent = (name: string) => `name: ${name}\ninstruction: You are ${name}.`;
  return sandbox({
    'agents/p.yaml': `kind: panel\nname: p\n${panel}`,
    'agents/a.yaml': agent('a'),
    'agents/b.yaml': agent('b'),
  });
}

describe('a panel in a file', () => {
  test('ranks the findings with their evidence, in plain lines', async () => {
    const box = project();
    const model = await box.model(() => found(finding('Late payment', { quote: '900 days' })));
    const { stdout, stderr } = await box.muster(['run', 'p'], { input: INPUT });
    expect(stdout).toContain(
      '1. Late payment\n   high · confidence 0.70 · a, b\n   Why.\n   input:4: in 900 days.',
    );
    expect(stderr).toMatch(/✓ b: 1 finding \(openai\/scripted/);
    expect(model.requests[0].last).toContain('[sig_002] input:3\nPayment is due');
  });

  test('a model gets one chance to mend a rejection, and keeps what was sound', async () => {
    const box = project('members: [a]');
    const invented = finding('Invented', { signals: ['sig_009'] });
    const model = await box.model([found(finding('Sound'), invented), found(invented)]);
    const { output } = (await box.muster(['run', 'p', INPUT, '--json'])).json;
    expect(model.requests[1].last).toContain('Invented: it cites a signal that does not exist: sig_009');
    expect(output.findings).toMatchObject([{ label: 'Sound' }]);
    expect(output.members).toMatchObject([
      { status: 'ok', dropped: [{ label: 'Invented' }], usage: { output_tokens: 10 } },
    ]);
  });

  test('what was sound stays when the time runs out during the mending', async () => {
    const box = project('members: [a]\ntimeout_seconds: 3');
    await box.model([found(finding('Sound'), finding('Invented', { signals: [] })), { hang: true }]);
    const { output } = (await box.muster(['run', 'p', INPUT, '--json'])).json;
    expect(output).toMatchObject({ findings: [{ label: 'Sound' }], members: [{ status: 'ok' }] });
  });

  test('a timeout closes the request of the member that hangs', async () => {
    const box = project('members: [a, b]\ntimeout_seconds: 3');
    const model = await box.model(({ system }) =>
      system.startsWith('You are a') ? { hang: true } : found(finding('x')),
    );
    const { json } = await box.muster(['run', 'p', INPUT, '--json']);
    expect(json).toMatchObject({
      status: 'completed',
      output: { members: [{ status: 'timed_out' }, { status: 'ok' }] },
    });
    await Promise.all(model.requests.map(({ closed }) => closed));
  });

  test('when every member fails the run fails, and still lists them', async () => {
    const box = project();
    await box.model(({ system }) =>
      system.startsWith('You are a') ? { status: 400, text: 'Refused.' } : 'Not JSON',
    );
    const run = await box.muster(['run', 'p', INPUT, '--json']);
    expect([run.code, run.json.error.code]).toEqual([1, 'panel_failed']);
    expect(run.json.output.members).toMatchObject([{ status: 'failed' }, { status: 'rejected' }]);
    expect(run.json.output.summary).not.toContain('No findings');
  });

  test('local/light is not left to judge', async () => {
    const { json } = await project().muster(['run', 'p', INPUT, '--json', '--model', 'local/light']);
    expect(json.output.members[0].cause.code).toBe('model_incapable');
    expect(json.error.hint).toContain('--model');
  });

  test('signals that outgrow the context are reported', async () => {
    const box = project('members: [a]\nmodel: { context_tokens: 2000 }');
    await box.model([found()]);
    const { output } = (
      await box.muster(['run', 'p', '--json'], { input: `${'word '.repeat(100)}\n\n`.repeat(50) })
    ).json;
    expect(output.members[0].signals_left_out).toBe(45);
    expect(output.notes).toEqual(['a did not see 45 signals: its context is full.']);
  });

  test('tools extract and judge with no model; model members and the synthesiser join when one is set', async () => {
    const box = project(`signals: [facts]
members: [{ name: rule, tool: rule }, { name: a, needs_model: true }]
synthesiser: { agent: b, needs_model: true }`);
    box.write({
      'tool_library.yaml': `tools:
  facts: { description: x, module: ./facts.mjs, read_only: true }
  rule: { description: x, module: ./rule.mjs, read_only: true }`,
      'facts.mjs':
        'export default ({ input }) => ({ signals: [{ text: input, source: { file: "f", line: 2 } }] });',
      'rule.mjs': `export default ({ signals }) => ({ findings: [{ ...${JSON.stringify(finding('Rule'))}, signals: [signals[0].id] }] });`,
    });
    const alone = (await box.muster(['run', 'p', 'x', '--json'])).json.output;
    expect(alone).toMatchObject({ findings: [{ label: 'Rule' }], members: [{ name: 'rule' }] });
    expect(alone.notes).toEqual(['Did not run, because no model is set: a, the synthesiser.']);
    await box.model([found(), 'In short.']);
    expect((await box.muster(['run', 'p', 'x', '--json'])).json.output).toMatchObject({
      summary: 'In short.',
      members: [{}, { name: 'a' }],
    });
  });
});

test("--with makes a panel on the spot, and a model's words stay text in its reports", async () => {
  const box = project();
  await box.model(() =>
    found(finding('<script>alert(1)</script>', { description: '![x](https://example.com/x) | y' })),
  );
  for (const file of ['r.html', 'r.md'])
    await box.muster(['run', 'a', '--with', 'b', INPUT, '--report', file]);
  expect(box.read('r.html')).toContain('&#60;script&#62;alert(1)');
  expect(box.read('r.html')).not.toContain('<script');
  expect(box.read('r.md')).toContain('!\\[x\\](https://example.com/x) \\| y');
  expect(box.read('r.md')).toContain('| b | ok |');
});

test('review-agent cites the lines of a diff by file and number', async () => {
  const box = sandbox();
  await box.model(() => found(finding('Wrong sign', { signals: ['sig_003'], quote: 'a - b' })));
  const diff =
    'commit 1\n\n    Change\n\ndiff --git a/m.js b/m.js\n--- a/m.js\n+++ b/m.js\n@@ -10,3 +10,4 @@\n function add(a, b) {\n-  return a + b;\n+  // sum\n+  return a - b;\n }\n';
  expect((await box.muster(['run', 'review-agent'], { input: diff })).stdout).toContain(
    'm.js:12: + return a - b;',
  );
});

test('the board fits a narrow terminal with 100 members, and shows those at work', () => {
  const seats = Array.from({ length: 100 }, (_, index) => ({
    name: `a-rather-long-name-${index}`,
    latest: index === 70 ? 'a long line of thought, and its end' : '',
    startedAt: index === 70 ? 0 : undefined,
  }));
  const lines = drawBoard(seats, { columns: 40, rows: 10 }, 1500, styleFor({ isTTY: false } as never));
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(40);
  expect(lines.slice(-2)).toEqual([expect.stringMatching(/1\.5 s .*its end$/), '0/100 done, 93 not shown']);
});

test('review-agent takes a diff that ends in a blank line, and the request beside it', async () => {
  const box = sandbox();
  const model = await box.model(() => {
    box.write({ taken: '' });
    return found(finding('Too long'));
  });
  const input = `--- a/m\n+++ b/m\n@@ -1,2 +1,2 @@\n-a\n+${'b'.repeat(600)}\n \n`;
  const args = ['run', 'review-agent', 'Mind the locking', '--json', '--report', 'taken/r.md'];
  const { json } = await box.muster(args, { input });
  expect(model.requests[0].last).toMatch(/^The user asks: Mind the locking\n\n<signals>/);
  // The report's place was taken during the run, and the findings are not lost with it.
  expect(json).toMatchObject({
    output: { findings: [{ label: 'Too long' }], notes: [] },
    error: { code: 'file_system' },
  });
});

test('--with joins a panel that it names, and a panel is no member of another', async () => {
  const box = project();
  box.write({
    'agents/c.yaml': 'name: c\ninstruction: You are c.',
    'agents/outer.yaml': 'kind: panel\nname: outer\nmembers: [p, c]',
  });
  await box.model(() => found(finding('Late payment')));
  const [joined, nested] = await Promise.all(
    [['p', '--with', 'c', '--with', 'a'], ['outer']].map((args) =>
      box.muster(['run', ...args, '--json'], { input: INPUT }),
    ),
  );
  expect(joined.json.output.findings).toMatchObject([{ contributing_agents: ['a', 'a-2', 'b', 'c'] }]);
  expect(nested.json.output.members).toMatchObject([
    { status: 'failed', cause: { message: expect.stringContaining('p is a panel') } },
    { status: 'ok' },
  ]);
});
