import type { Argument, Command, Option } from 'commander';
import type { Workspace } from '../../core/workspace.ts';
import { withImpliedRun } from '../implied-run.ts';
import { optionOf, optionsOf, readWords } from '../read-words.ts';
import { agentNames, registryNames } from './names.ts';

interface Candidate {
  word: string;
  description?: string;
}

export interface Suggestions {
  words: Candidate[];
  /** For the shell to find, as it knows best how to quote and expand them. Only when no word fits. */
  paths: 'files' | 'folders' | 'none';
}

interface ValueKind {
  names?: (workspace: Workspace) => string[];
  paths?: Suggestions['paths'];
}

/** What a value is follows from its placeholder in the help, such as `<file>`. Any other is free text. */
const KINDS: Record<string, ValueKind> = {
  agent: { names: agentNames, paths: 'files' },
  agents: { names: agentNames, paths: 'files' },
  registry: { names: registryNames },
  file: { paths: 'files' },
  path: { paths: 'files' },
  input: { paths: 'files' },
  source: { paths: 'files' },
  folder: { paths: 'folders' },
};

function among(candidates: Candidate[], typed: string, paths: Suggestions['paths'] = 'none'): Suggestions {
  const words = candidates.filter(({ word }) => word.startsWith(typed));
  return { words, paths: words.length > 0 ? 'none' : paths };
}

function values(of: Argument | Option | undefined, typed: string, workspace: Workspace): Suggestions {
  const placeholder = of && ('flags' in of ? /<(\w+)>/.exec(of.flags)?.[1] : of.name());
  const { names, paths } = KINDS[placeholder ?? ''] ?? {};
  const words = of?.argChoices ?? names?.(workspace) ?? [];
  return among(
    words.map((word) => ({ word })),
    typed,
    paths,
  );
}

function flags(command: Command): Candidate[] {
  return optionsOf(command).flatMap(({ long, description }) => (long ? { word: long, description } : []));
}

function subcommands(parent: Command): Candidate[] {
  return parent
    .createHelp()
    .visibleCommands(parent)
    .map((command) => ({ word: command.name(), description: command.description() }));
}

/** What the last of the words could become. After `--flag=`, that is the value alone. */
export function suggest(program: Command, words: string[], workspace: Workspace): Suggestions {
  const typed = words.at(-1) ?? '';
  const line = withImpliedRun(words, program).slice(0, -1);
  const { command, operands, given, awaiting, flagsEnded } = readWords(program, line);
  if (awaiting) return values(awaiting, typed, workspace);
  if (typed.startsWith('-') && !flagsEnded) {
    const [, flag, value = ''] = /^(--[^=]+)=(.*)/s.exec(typed) ?? [];
    return flag ? values(optionOf(command, flag), value, workspace) : among(flags(command), typed);
  }
  if (command.commands.length > 0) {
    return among(operands.length === 0 || operands.join() === 'help' ? subcommands(command) : [], typed);
  }
  // `--agent` takes the place of the argument of that name.
  const open = command.registeredArguments.filter(
    (argument) => !given.some((option) => option.name() === argument.name()),
  );
  return values(open[operands.length] ?? open.find(({ variadic }) => variadic), typed, workspace);
}
