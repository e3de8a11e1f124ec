import type { Command, CommanderError } from 'commander';
import { MusterError } from '../core/errors.ts';
import { report } from './command.ts';
import { callOf } from './declare.ts';
import { readWords, type Reading } from './read-words.ts';

/** The message, and then any advice. */
function linesOf({ code, message }: CommanderError, { command, operands }: Reading): string[] {
  const word = operands.find((operand) => operand !== 'help');
  if (code === 'commander.help') return [word ? `unknown command '${word}'` : 'a command is needed'];
  const lines = message.replace(/^error: /, '').split('\n');
  if (code === 'commander.unknownCommand' && !command.parent && lines.length === 1)
    return [...lines, 'An agent is run with `muster run <agent> "<prompt>"`.'];
  if (code === 'commander.missingArgument') {
    const missing = command.registeredArguments[operands.length];
    return missing ? [`${lines[0]}: ${missing.argChoices?.join(', ') ?? missing.description}`] : lines;
  }
  if (code !== 'commander.excessArguments') return lines;
  // Commander hands a word that it does not know to the default sub-command.
  if (command.commands.length > 0) return [`unknown command '${word}'`];
  return command.registeredArguments.length > 0
    ? [...lines, 'Put a text of several words in quotes.']
    : lines;
}

/** Reports a command line that was refused, and points to the help of the command that it was meant for. */
export function reportMisuse(refusal: CommanderError, program: Command, args: string[]): void {
  const reading = readWords(program, args);
  const [message = '', ...advice] = linesOf(refusal, reading);
  const hint = [...advice, `See \`${callOf(reading.command)} --help\`.`].join(' ');
  report({ error: new MusterError('usage', message, { hint }) }, args.includes('--json'));
}
