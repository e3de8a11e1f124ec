import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox } from '../support/sandbox.ts';

const MAIN = 'agents/desk/agent.yaml';
const DESK = `# Owned by the support team
name:   desk
limits: { steps: 9 }
instruction: |
  1. Be polite, as our handbook says.
  2. Delegate everything to the helpdesk.
sub_agents:
  # Open all hours
  - name: helpdesk
    agent: ./helpdesk.yaml
    when: otherwise
tests:
  - input: Hello # keep this one
    expect: { delegates_to: helpdesk }
`;
const REQUEST = 'also send refunds over 500 to a person';
const CHANGE = {
  instruction_edits: [
    {
      old: '2. Delegate everything',
      new: '2. Delegate a refund over 500 to the person.\n2. Delegate everything else',
    },
  ],
  required_sub_agents: [{ name: 'Person', description: 'Large refunds.' }],
  cases: [{ input: 'Refund 900', delegates_to: 'Person' }],
};

const desk = (text = DESK) =>
  sandbox({ [MAIN]: text, 'agents/desk/helpdesk.yaml': 'name: helpdesk\ninstruction: Help.\n' });
const delegate = (to: string) => [
  { calls: [[`delegate_to_${to}`, { task: 'Yours.' }]] as [string, unknown][] },
  'Done.',
];

test("an edit shows a diff, keeps comments and the user's lines, and runs the tests", async () => {
  const box = desk();
  const wrong = { ...CHANGE, instruction_edits: [{ old: 'No such line', new: 'x' }] };
  const model = await box.model([
    { json: wrong },
    { json: CHANGE },
    ...delegate('helpdesk'),
    ...delegate('person-agent'),
  ]);
  const { code, stdout } = await box.muster(['edit', 'desk', REQUEST]);

  expect(code).toBe(0);
  expect(model.requests[1].last).toContain('instruction_edits[0].old: it occurs 0 times');
  expect(stdout).toContain('+  2. Delegate a refund over 500 to the person.\n+  3. Delegate everything else');
  expect(stdout).toContain('2 of 2 cases passed');
  const lost = DESK.split('\n').filter((line) => !box.read(MAIN).includes(line));
  expect(lost).toEqual(['  2. Delegate everything to the helpdesk.', '    when: otherwise']);
  expect(parse(box.read('agents/desk/person_agent.yaml')).name).toBe('person-agent');
});

test('a test that fails after an edit fails the command, and the case is not loosened', async () => {
  const box = desk();
  await box.model([{ json: CHANGE }, ...delegate('person-agent'), ...delegate('person-agent')]);
  const { code, json } = await box.muster(['edit', 'desk', REQUEST, '--json']);
  expect(code).toBe(1);
  expect(json).toMatchObject({ status: 'edited', tests: [{ status: 'failed' }, { status: 'passed' }] });
  expect(parse(box.read(MAIN)).tests[0].expect).toEqual({ delegates_to: 'helpdesk' });
});

test("a new tool joins the library, and the file's line ends stay", async () => {
  const box = desk(DESK.replaceAll('\n', '\r\n'));
  await box.model([
    {
      json: {
        step_by_step_logic: ['Ring the bell.'],
        required_tools: ['ring_bell'],
        remove_rules: ['helpdesk'],
      },
    },
  ]);
  await box.muster(['edit', 'desk', 'ring the bell too', '--no-test']);
  expect(box.read(MAIN)).toContain('  3. Ring the bell.\r\n');
  expect(parse(box.read(MAIN)).tools).toEqual(['ring_bell']);
  expect(parse(box.read('tool_library.yaml')).tools.ring_bell.status).toBe('needs_review');
});

test('a new step that rules would pass by is sent back', async () => {
  const box = desk();
  const change = { step_by_step_logic: ['Thank them.'] };
  const model = await box.model([{ json: change }, { json: { ...change, remove_rules: ['helpdesk'] } }]);
  await box.muster(['edit', 'desk', 'thank them too', '--no-test']);
  expect(model.requests[1].last).toContain('would never be read');
  expect(box.read(MAIN)).not.toContain('otherwise');
});

test.each([
  ['a dry run', [{ json: CHANGE }], ['--dry-run'], 0, '+++ '],
  ['a question', [{ json: { questions: ['Which person?'] } }], [], 4, 'Which person?'],
  ['local/light', [], ['--model', 'local/light'], 1, 'OPENAI_API_KEY'],
])('%s writes nothing', async (_, script, flags, exit, said) => {
  const box = desk();
  await box.model(script);
  const { code, stdout, stderr } = await box.muster(['edit', 'desk', REQUEST, ...flags]);
  expect(code).toBe(exit);
  expect(stdout + stderr).toContain(said);
  expect(box.read(MAIN)).toBe(DESK);
  expect(readdirSync(box.path('agents/desk'))).toEqual(['agent.yaml', 'helpdesk.yaml']);
});

test('what the user saves while the model works is not overwritten', async () => {
  const box = desk();
  await box.model([
    () => {
      box.write({ [MAIN]: `${DESK}# Just now\n` });
      return { json: CHANGE };
    },
  ]);
  const { json } = await box.muster(['edit', 'desk', REQUEST, '--json']);
  expect(json.error.code).toBe('merge_conflict');
  expect(box.read(MAIN)).toBe(`${DESK}# Just now\n`);
});

test("a new sub-agent's instruction names a tool as the library does", async () => {
  const box = desk();
  const person = {
    name: 'Person',
    description: 'Large refunds.',
    expected_behavior: 'Uses readFile on the receipt.',
  };
  const required_tools = [{ name: 'readFile', description: 'Reads a file.' }];
  await box.model([{ json: { ...CHANGE, required_sub_agents: [person], required_tools } }]);
  await box.muster(['edit', 'desk', REQUEST, '--no-test']);
  expect(box.read('agents/desk/person_agent.yaml')).toContain('Uses read_file on the receipt.');
});
