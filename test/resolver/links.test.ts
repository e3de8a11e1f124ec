import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox, type Sandbox } from '../support/sandbox.ts';

const ELSEWHERE = {
  '../real/a/agent.yaml': `name: a
version: 1.0.0
instruction: Hi
files: [../notes.md]
sub_agents: [{ name: b, agent: ./b.yaml, when: { contains: pass } }]`,
  '../real/a/b.yaml': 'name: b\ninstruction: You are b.',
  '../real/notes.md': 'The real notes.',
};

function link(box: Sandbox, from: string, to: string) {
  mkdirSync(dirname(box.path(from)), { recursive: true });
  symlinkSync(box.path(to), box.path(from));
}

test.each([
  ['./x.yaml', 'x.yaml', 'a/agent.yaml'],
  ['./x', 'x', 'a'],
  ['a', 'agents/a.yaml', 'a/agent.yaml'],
  ['a', 'agents/a', 'a'],
  ['a', '../home/agents/a', 'a'],
])('%s, by the link %s, finds what lies beside the real file', async (reference, from, to) => {
  const box = sandbox(ELSEWHERE);
  link(box, from, `../real/${to}`);
  const model = await box.model(['Done']);
  expect(await box.muster(['run', reference, 'hello'])).toMatchObject({ code: 0 });
  expect(JSON.stringify(model.requests)).toContain('The real notes.');
});

test('a linked sub-agent is published with the files of the real one', async () => {
  const box = sandbox({
    ...ELSEWHERE,
    'top.yaml':
      'name: top\nversion: 1.0.0\ninstruction: Hi\nsub_agents: [{ name: a, agent: ./x.yaml, when: otherwise }]',
  });
  link(box, 'x.yaml', '../real/a/agent.yaml');
  await box.model(['Done']);
  await box.muster(['publish', 'top.yaml', '--to', '../shelf']);
  await box.muster(['registry', 'add', 'shelf', '../shelf']);
  await box.muster(['install', 'top']);
  expect(await box.muster(['run', 'top', 'pass it on'])).toMatchObject({ code: 0, stdout: 'Done\n' });
});

test("a linked tool library's paths start at the real file too", async () => {
  const box = sandbox({
    'a.yaml': 'name: a\ninstruction: Hi\ntools: [look]',
    '../real/tools.yaml': 'tools:\n  look: { description: Looks., module: ./look.mjs, read_only: true }',
    '../real/look.mjs': 'export default () => "the real tool"',
  });
  link(box, 'tool_library.yaml', '../real/tools.yaml');
  const model = await box.model([{ calls: [['look', {}]] }, 'Done']);
  await box.muster(['run', 'a.yaml', 'hello']);
  expect(model.requests[1].last).toContain('the real tool');
});

test('an installed agent includes only its own files, by whatever links it and its home are reached', async () => {
  const box = sandbox({
    '../disk/agents/a/agent.yaml': 'name: a\ninstruction: Hi\nfiles: [../../private.txt]',
    '../disk/private.txt': 'Mine.',
  });
  link(box, box.home, '../disk');
  link(box, 'x.yaml', '../home/agents/a/agent.yaml');
  for (const reference of ['a', 'x.yaml'])
    expect((await box.muster(['validate', reference])).stdout).toContain('may include only its own files');
});
