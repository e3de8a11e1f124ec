import type { Command } from 'commander';
import { callOf } from '../../src/cli/declare.ts';
import { createProgram } from '../../src/cli/program.ts';

/** A command, and then all that are below it. */
export function family(command: Command): Command[] {
  return [command, ...command.commands.flatMap(family)];
}

export const COMMANDS = family(createProgram()).map((command) => ({ name: callOf(command), command }));
