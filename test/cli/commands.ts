import type { Command } from 'commander';
import { createProgram } from '../../src/cli/program.ts';

function below(parent: Command, path: string[]): { name: string; command: Command }[] {
  return parent.commands.flatMap((command) => [
    { name: [...path, command.name()].join(' '), command },
    ...below(command, [...path, command.name()]),
  ]);
}

/** Every command and sub-command, each with the words that call it. */
export const COMMANDS = below(createProgram(), []);
