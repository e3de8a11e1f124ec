import type { Command, Option } from 'commander';
import { subcommandOf } from './declare.ts';

/** How far some words get, when they need not be a whole or a right command line. */
export interface Reading {
  command: Command;
  operands: string[];
  given: Option[];
  /** The last word is this flag, and its value comes next. */
  awaiting?: Option;
  /** After `--`, nothing is a flag. */
  flagsEnded: boolean;
}

/** Commander keeps these to itself. */
type WithPrivates = Command & { _defaultCommandName?: string };

/** Its own, its default sub-command's, and its parents'. */
export function optionsOf(command: WithPrivates): Option[] {
  const help = command.createHelp();
  const implied = subcommandOf(command, command._defaultCommandName);
  return [
    ...(implied?.options ?? []),
    ...help.visibleOptions(command),
    ...help.visibleGlobalOptions(command),
  ];
}

export function optionOf(command: Command, flag: string): Option | undefined {
  return optionsOf(command).find(({ short, long }) => flag === short || flag === long);
}

export function readWords(program: Command, words: string[]): Reading {
  const reading: Reading = { command: program, operands: [], given: [], flagsEnded: false };
  for (const word of words) {
    if (reading.awaiting) {
      reading.awaiting = undefined;
    } else if (word === '--' && !reading.flagsEnded) {
      reading.flagsEnded = true;
    } else if (word.startsWith('-') && !reading.flagsEnded) {
      const option = optionOf(reading.command, word.replace(/=.*/s, ''));
      if (option) reading.given.push(option);
      if (option?.required && !word.includes('=')) reading.awaiting = option;
    } else {
      const subcommand = reading.operands.length === 0 && subcommandOf(reading.command, word);
      if (subcommand) reading.command = subcommand;
      else reading.operands.push(word);
    }
  }
  return reading;
}
