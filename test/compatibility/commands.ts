import type { Command } from 'commander';

/** A command and all those under it, each by what is typed for it. */
export function* commandsIn(command: Command, name = command.name()): Generator<[string, Command]> {
  yield [name, command];
  for (const child of command.commands) yield* commandsIn(child, `${name} ${child.name()}`);
}
