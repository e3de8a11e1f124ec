// What the `commands.ts` files are written with. Every start loads this, so it loads nothing else of ours.
import { InvalidArgumentError, type Command } from 'commander';
import type { Handler } from './command.ts';

/** A commander action whose code is loaded only when its command is the one that runs. */
export function lazily(load: () => Promise<Handler>): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await import('./command.ts')).carryOut(load, args);
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(value);
}

/** For `addHelpText('after', …)`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** The words that call a command, such as `muster runs show`. */
export function callOf(command: Command): string {
  return command.parent ? `${callOf(command.parent)} ${command.name()}` : command.name();
}

export function subcommandOf(parent: Command, name: string | undefined = ''): Command | undefined {
  return parent.commands.find((command) => [command.name(), ...command.aliases()].includes(name));
}
