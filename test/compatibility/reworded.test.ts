// A later release may word its prompts otherwise. A copy of the build, with other words in it, stands for that release.
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { jsonOf, openSample } from './samples.ts';

const WORDINGS = [
  'Give your final answer as JSON alone',
  'Report what you find in the signals above',
  'Delegates a task to',
  'Ids of the signals that show it',
  'You grade the answer of an assistant',
  '<answer from=',
  'There is no tool named',
];

function rewordedMuster(box: Sandbox) {
  const root = sandbox().dir;
  for (const name of ['dist', 'registry', 'package.json'])
    cpSync(join(packageRoot(), name), join(root, name), { recursive: true });
  symlinkSync(join(packageRoot(), 'node_modules'), join(root, 'node_modules'), 'junction');
  const unmet = new Set(WORDINGS);
  for (const name of readdirSync(join(root, 'dist', 'chunks'))) {
    const file = join(root, 'dist', 'chunks', name);
    let text = readFileSync(file, 'utf8');
    for (const words of WORDINGS.filter((one) => text.includes(one))) {
      text = text.replaceAll(words, `Kindly: ${words}`);
      unmet.delete(words);
    }
    writeFileSync(file, text);
  }
  expect([...unmet]).toEqual([]);
  return async (...args: string[]) => {
    const options = { cwd: box.dir, env: { ...process.env, ...box.env } };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [join(root, 'dist', 'cli.cjs'), ...args, '--json'],
      options,
    );
    return JSON.parse(stdout);
  };
}

const TEAM = `
kind: sequence
name: team
steps: [lead, editor]
agents:
  - { name: lead, instruction: Lead., sub_agents: [{ name: helper, agent: helper }] }
  - { name: helper, instruction: Help. }
  - { name: editor, instruction: Edit., output_schema: { type: object } }
tests:
  - { input: Go, expect: { rubric: It is done. } }
`;
const TEAM_SCRIPT = [
  {
    calls: [
      ['nothing', {}],
      ['delegate_to_helper', { task: 'Yours.' }],
    ] as [string, unknown][],
  },
  'Helped.',
  'Led.',
  '{"done": true}',
];

test('a run and a recording replay after the prompts are reworded', async () => {
  const box = sandbox({ 'team.yaml': TEAM });
  await box.model([...TEAM_SCRIPT, ...TEAM_SCRIPT, '{"reason": "It is.", "pass": true}']);
  const { run_id } = await jsonOf(box, 'run', './team.yaml', 'Go');
  await jsonOf(box, 'test', './team.yaml', '--record', 'team.json');

  const later = rewordedMuster(box);
  expect((await later('runs', 'replay', run_id)).output).toEqual({ done: true });
  expect(await later('test', './team.yaml', '--replay', 'team.json')).toMatchObject({ passed: 1 });
});

test("0.1.0's runs replay and resume after the prompts are reworded", async () => {
  const box = openSample('0.1.0');
  await box.model(['Written.']);
  const later = rewordedMuster(box);
  const [waiting, panel] = await later('runs');
  expect((await later('runs', 'replay', panel.run_id)).output.findings).toMatchObject([
    { label: 'Short notice' },
  ]);
  expect((await later('runs', 'resume', waiting.run_id, '--yes')).output).toBe('Written.');
});

test("0.1.0's recording is copied into the present format with no model, and holds in another folder", async () => {
  const box = openSample('0.1.0');
  await box.model([]);
  await jsonOf(box, 'test', 'clerk', '--replay', 'clerk.tape.json', '--record', 'clerk.tape.json');
  expect(JSON.parse(box.read('clerk.tape.json')).format).toBe(2);

  const elsewhere = openSample('0.1.0');
  await elsewhere.model([]);
  elsewhere.write({ 'clerk.tape.json': box.read('clerk.tape.json') });
  expect(await jsonOf(elsewhere, 'test', 'clerk', '--replay', 'clerk.tape.json')).toMatchObject({
    passed: 1,
  });
});
