import type { Option } from 'commander';
import { expect, test } from 'vitest';
import { COMMANDS } from './commands.ts';

const options = COMMANDS.flatMap(({ command }) => command.options);

/** The flags of options that have the same key and differ in a trait. */
function clashes(keyOf: (option: Option) => unknown, traitOf: (option: Option) => unknown): string[] {
  const clash = (one: Option, other: Option) =>
    keyOf(one) === keyOf(other) && traitOf(one) !== traitOf(other);
  return options
    .filter((one) => keyOf(one) && options.some((other) => clash(one, other)))
    .map(({ flags }) => flags);
}

const long = (option: Option) => option.long;
const short = (option: Option) => option.short;

test('a letter stands for one flag, in every command that has the flag', () => {
  expect([...clashes(short, long), ...clashes(long, short)]).toEqual([]);
});

test('a flag takes a value in every command or in none', () => {
  expect(clashes(long, ({ required }) => required)).toEqual([]);
});

test('every argument and flag is described', () => {
  const bare = COMMANDS.filter(({ command }) =>
    [...command.registeredArguments, ...command.options].some(
      (part) => !part.description && !('hidden' in part && part.hidden),
    ),
  );
  expect(bare.map(({ name }) => name)).toEqual([]);
});
