import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { callOf } from '../../src/cli/declare.ts';
import { withImpliedRun } from '../../src/cli/implied-run.ts';
import { createProgram } from '../../src/cli/program.ts';
import { splitCommandLine } from '../../src/tools/sources/typed.ts';
import { sandbox } from '../support/sandbox.ts';
import { COMMANDS, family } from './commands.ts';

function examplesOf(command: Command): string[] {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.trim().split('\n') ?? [];
}

/** The command that an example would run. It throws if the example is refused. */
function commandRunBy(example: string): string {
  const [, line = ''] = /\bmuster (.*?)(?: >>? .*)?$/.exec(example) ?? [];
  const program = createProgram();
  let called = program.name();
  for (const command of family(program).slice(1)) {
    command.configureOutput({ writeOut() {} });
    if (command.commands.length === 0) command.action(() => void (called = callOf(command)));
  }
  try {
    program.parse(withImpliedRun(splitCommandLine(line), program), { from: 'user' });
  } catch (error) {
    if (!line.startsWith('help ') || (error as { exitCode: number }).exitCode !== 0) throw error;
  }
  return called;
}

test.each(COMMANDS)('the help of $name has examples, and each is a right use of it', ({ name, command }) => {
  const examples = examplesOf(command);
  expect(examples).not.toEqual([]);
  expect(examples.filter((example) => !`${commandRunBy(example)} `.startsWith(`${name} `))).toEqual([]);
});

test.each([
  ['batch a', "required option '-o, --out <file>' not specified", 'See `muster batch --help`.'],
  ['runs shwo', "unknown command 'shwo'", 'See `muster runs --help`.'],
  ['help rnu', "unknown command 'rnu'", 'See `muster --help`.'],
  ['completion', "'shell': bash, zsh, fish, powershell", 'See `muster completion --help`.'],
  [
    'triage-agent hi',
    'unknown command',
    'An agent is run with `muster run <agent> "<prompt>"`. See `muster --help`.',
  ],
  ['tools', 'a command is needed', 'See `muster tools --help`.'],
  ['-a x --quite', "unknown option '--quite'", '(Did you mean --quiet?) See `muster run --help`.'],
  [
    'new route my mail',
    'too many arguments',
    'Put a text of several words in quotes. See `muster new --help`.',
  ],
])('`muster %s` is refused, and points to the help that fits', async (line, message, hint) => {
  const { code, json } = await sandbox().muster(['--json', ...line.split(' ')]);
  expect([code, json.error]).toMatchObject([
    2,
    { code: 'usage', message: expect.stringContaining(message), hint },
  ]);
});

test.each([
  [['run', 'What is 2+2?'], /^If this is a prompt, name an agent before it/],
  [['run', 'default-agent', 'hi', '-m', 'gpt-4o'], /^Write it as provider\/model\.[^\n]*$/],
  [['batch', 'default-agent', 'in.csv', '-o', 'out.csv'], /--column "message"/],
])('the hint after %j is one that would work', async (args, hint) => {
  const { json } = await sandbox({ 'in.csv': 'id,message,date\n1,hi,today\n' }).muster([...args, '--json']);
  expect(json.error.hint).toMatch(hint);
});
