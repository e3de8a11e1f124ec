import type { Command } from 'commander';
import { packageVersion } from '../system/package.ts';
import { addBatchCommands } from './batch/commands.ts';
import { addCatalogCommands } from './catalog/commands.ts';
import { lazily } from './command.ts';
import { addFileCommands } from './files/commands.ts';
import { addPlastesCommands } from './plastes/commands.ts';
import { ProseCommand } from './prose-command.ts';
import { addRunCommands } from './run/commands.ts';
import { addRunsCommands } from './runs/commands.ts';
import { addServeCommands } from './serve/commands.ts';
import { addTestCommands } from './test/commands.ts';
import { addToolCommands } from './tools/commands.ts';
import { addWorkerCommands } from './worker/commands.ts';

export function createProgram(): Command {
  const program = new ProseCommand('muster')
    .description('Describe an agent in a sentence, get checked YAML, and run it by name.')
    .version(packageVersion())
    .option('--json', 'print one JSON value')
    .option('--no-auto-install', 'never install an agent on first use')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError() {} })
    .exitOverride();

  addPlastesCommands(program.commandsGroup('Write:'));
  addFileCommands(program);
  addTestCommands(program);
  addToolCommands(program);
  addRunCommands(program.commandsGroup('Run:'));
  addBatchCommands(program);
  addRunsCommands(program);
  addWorkerCommands(program);
  addServeCommands(program);
  addCatalogCommands(program.commandsGroup('Find and share:'));
  program
    .commandsGroup('Help:')
    .helpCommand(true)
    .command('doctor')
    .description('show what is set up, and how to mend what is not')
    .action(lazily(async () => (await import('./doctor.ts')).doctor));
  return program;
}

/** `muster -a x "…"` means `muster run -a x "…"`. */
export function withImpliedRun(args: string[], program: Command): string[] {
  const flagAt = args.findIndex((arg) => /^(-a|--agent)(=|$)/.test(arg));
  if (flagAt < 0) return args;
  const names = new Set(program.commands.flatMap((command) => [command.name(), ...command.aliases()]));
  return args.slice(0, flagAt).some((arg) => names.has(arg)) ? args : ['run', ...args];
}
