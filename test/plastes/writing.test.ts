import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bundledNames } from '../../src/catalog/bundled.ts';
import { sandbox } from '../support/sandbox.ts';
import { single, TONE_REQUEST, TONE_ROUTER } from './drafts.ts';
import { generateIn } from './generating.ts';

test('the same request again reuses what it wrote, edits and all, with no model call', async () => {
  const box = sandbox();
  await box.model([{ json: TONE_ROUTER }]);
  const first = await generateIn(box, TONE_REQUEST);
  const edited = `# Mine\n${box.read(first.files[0])}`;
  box.write({ [first.files[0]]: edited });

  const second = await generateIn(box, ` ${TONE_REQUEST}\n`);
  expect(second).toMatchObject({ reused: true, name: first.name, files: first.files });
  expect(second.analysis.step_by_step_logic).toEqual(TONE_ROUTER.step_by_step_logic);
  expect(box.read(first.files[0])).toBe(edited);
});

test("only --force replaces an agent, and the user's other files stay", async () => {
  const mine = 'name: note-taker\ninstruction: Mine.\n';
  const box = sandbox({ 'agents/note-taker/agent.yaml': mine, 'agents/note-taker/notes.md': 'Keep me' });
  await box.model(() => single({ required_tools: ['ring_bell'] }));

  await expect(generateIn(box, 'Take notes')).rejects.toMatchObject({ code: 'already_exists' });
  expect(box.read('agents/note-taker/agent.yaml')).toBe(mine);
  expect(readdirSync(box.dir)).toEqual(['agents']);

  await generateIn(box, 'Take notes', { force: true });
  expect(box.read('agents/note-taker/agent.yaml')).toContain('Summarise the input.');
  expect(box.read('agents/note-taker/notes.md')).toBe('Keep me');
  expect(readdirSync(box.path('agents'))).toEqual(['note-taker']);
});

test.each([
  ['a new agent', {}],
  ['a replaced agent', { 'agents/note-taker/agent.yaml': 'name: note-taker\ninstruction: Mine.\n' }],
])('when the library cannot take its entry, nothing of %s lands', async (_, files) => {
  const box = sandbox(files);
  await box.model([
    () => {
      box.write({ 'tool_library.yaml': 'tools: [broken' });
      return single({ required_tools: ['ring_bell'] });
    },
  ]);
  const before = readdirSync(box.dir, { recursive: true });
  await expect(generateIn(box, 'Take notes', { force: true })).rejects.toMatchObject({
    code: 'invalid_file',
  });
  expect(new Set(readdirSync(box.dir, { recursive: true }))).toEqual(
    new Set([...before, 'tool_library.yaml']),
  );
  for (const [file, text] of Object.entries(files)) expect(box.read(file)).toBe(text);
});

test("a model's names steer no path, and its text stays text", async () => {
  const box = sandbox();
  const step = 'Say "}\nmodel: evil/x # ${HOME}';
  const draft = {
    agent_name: '../../out',
    required_sub_agents: ['/tmp/x', '..\\x'],
    step_by_step_logic: [step],
  };
  await box.model([single({ ...draft, routes_only: false })]);
  const { files } = await generateIn(box, 'Take notes');
  expect(files).toEqual(
    ['agent', 'tmp_x_agent', 'x_agent'].map((name) => box.path(`agents/out/${name}.yaml`)),
  );
  expect(parse(box.read(files[0]))).not.toHaveProperty('model');
});

test('a name that the user gives is kept as it is', async () => {
  const box = sandbox();
  await box.model([single()]);
  expect((await generateIn(box, 'Take notes', { name: 'My_Notes' })).name).toBe('My_Notes');
});

test('a bundled name is not taken', async () => {
  const box = sandbox();
  const [reserved] = bundledNames();
  await box.model([single({ agent_name: reserved })]);
  expect((await generateIn(box, 'Take notes')).name).toBe(`my-${reserved}`);
});

test('commands at once lose no library entry, and one request lands once', async () => {
  const box = sandbox();
  await box.model(({ last }) => {
    const thing = /ring the (\w+)/.exec(last)![1];
    return single({ agent_name: thing, required_tools: [`ring_${thing}`] });
  });
  const runs = await Promise.all(
    ['bell', 'gong', 'gong'].map((thing) => box.muster(['new', `ring the ${thing}`])),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(Object.keys(parse(box.read('tool_library.yaml')).tools).sort()).toEqual(['ring_bell', 'ring_gong']);
  expect(readdirSync(box.path('agents'))).toEqual(['bell', 'gong']);
});
