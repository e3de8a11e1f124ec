import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bundledNames } from '../../src/resolver/names/bundled.ts';
import { sandbox } from '../support/sandbox.ts';
import {
  answering,
  BELL_REQUEST,
  BELL_RINGER,
  NOTE_TAKER,
  NOTES_REQUEST,
  TONE_REQUEST,
  TONE_ROUTER,
} from './answers.ts';
import { generateIn } from './generating.ts';

test('the same request again reuses what it wrote, edits and all, with no model call', async () => {
  const box = sandbox();
  await box.model(answering(TONE_ROUTER));
  const first = await generateIn(box, TONE_REQUEST);
  const edited = `# Mine\n${box.read(first.files[0])}`;
  box.write({ [first.files[0]]: edited });

  await box.model([]);
  const second = await generateIn(box, ` ${TONE_REQUEST}\n`);
  expect(second).toMatchObject({ reused: true, name: first.name, files: first.files });
  expect(second.analysis.step_by_step_logic).toEqual(first.analysis.step_by_step_logic);
  expect(box.read(first.files[0])).toBe(edited);
});

test("only --force replaces an agent, and the user's other files stay", async () => {
  const mine = 'name: note-taker\ninstruction: Mine.\n';
  const box = sandbox({ 'agents/note-taker/agent.yaml': mine, 'agents/note-taker/notes.md': 'Keep me' });
  await box.model(answering(BELL_RINGER));

  await expect(generateIn(box, BELL_REQUEST)).rejects.toMatchObject({ code: 'already_exists' });
  expect(box.read('agents/note-taker/agent.yaml')).toBe(mine);
  expect(readdirSync(box.dir)).toEqual(['agents']);

  await generateIn(box, BELL_REQUEST, { force: true });
  expect(box.read('agents/note-taker/agent.yaml')).toContain('Summarise the meeting transcript.');
  expect(box.read('agents/note-taker/notes.md')).toBe('Keep me');
  expect(readdirSync(box.path('agents'))).toEqual(['note-taker']);
});

test.each([
  ['a new agent', {}],
  ['a replaced agent', { 'agents/note-taker/agent.yaml': 'name: note-taker\ninstruction: Mine.\n' }],
])('when the library cannot take its entry, nothing of %s lands', async (_, files) => {
  const box = sandbox(files);
  const INPUT = () => (box.write({ 'tool_library.yaml': 'tools: [broken' }), '');
  await box.model(answering({ ...BELL_RINGER, INPUT }));
  const before = readdirSync(box.dir, { recursive: true });
  await expect(generateIn(box, BELL_REQUEST, { force: true })).rejects.toMatchObject({
    code: 'invalid_file',
  });
  expect(new Set(readdirSync(box.dir, { recursive: true }))).toEqual(
    new Set([...before, 'tool_library.yaml']),
  );
  for (const [file, text] of Object.entries(files)) expect(box.read(file)).toBe(text);
});

test("a model's names steer no path, and its text stays text", async () => {
  const box = sandbox();
  const step = 'Summarise the meeting transcript "} model: evil/x # ${HOME}';
  await box.model(answering({ ...NOTE_TAKER, STEPS: `Name: ../../out\n${step}` }));
  const { files } = await generateIn(box, NOTES_REQUEST);
  expect(files).toEqual([box.path('agents/out/agent.yaml')]);
  expect(parse(box.read(files[0])).instruction).toBe(`1. ${step}\n`);

  await box.model(answering({ RECIPIENTS: '/tmp/north: about snow\n..\\south: about sun' }));
  const router = await generateIn(box, 'snow for /tmp/north, sun for ..\\south', { name: 'sky' });
  expect(router.files.map((file) => dirname(file))).toEqual(Array(3).fill(box.path('agents/sky')));
  expect(parse(box.read(files[0]))).not.toHaveProperty('model');
});

test('a name that the user gives is kept as it is', async () => {
  const box = sandbox();
  await box.model(answering(NOTE_TAKER));
  expect((await generateIn(box, NOTES_REQUEST, { name: 'My_Notes' })).name).toBe('My_Notes');
});

test('a bundled name is not taken', async () => {
  const box = sandbox();
  const [reserved] = bundledNames();
  await box.model(answering({ ...NOTE_TAKER, STEPS: `Name: ${reserved}\nSummarise the transcript.` }));
  expect((await generateIn(box, NOTES_REQUEST)).name).toBe(`my-${reserved}`);
});

test('commands at once lose no library entry, and one request lands once', async () => {
  const box = sandbox();
  const thing = (text: string) => /Ring the (\w+)/.exec(text)![1];
  await box.model(
    answering({
      STEPS: (text) => `Name: ${thing(text)}\n${text}`,
      ACTIONS: (text) => `ring_${thing(text)}: Rings the ${thing(text)}.`,
    }),
  );
  const runs = await Promise.all(
    ['bell', 'gong', 'gong'].map((one) => box.muster(['new', `${NOTES_REQUEST}. Ring the ${one}.`])),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(Object.keys(parse(box.read('tool_library.yaml')).tools).sort()).toEqual(['ring_bell', 'ring_gong']);
  expect(readdirSync(box.path('agents'))).toEqual(['bell', 'gong']);
});
