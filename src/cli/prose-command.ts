import { Command, type ParseOptionsResult } from 'commander';

/** An option's name holds no white space, and never starts with three dashes. */
const OPTION = /^--?[^\s=-][^\s=]*(=|$)/;

/** Takes a text that starts with a dash, such as a list or a diff, as an argument and not as an unknown option. */
export class ProseCommand extends Command {
  override createCommand(name?: string): Command {
    return new ProseCommand(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    // What a parent does not know may be an option of its sub-command.
    if (this.commands.length > 0 || unknown.some((arg) => arg === '--' || OPTION.test(arg)))
      return { operands, unknown };
    return { operands: [...operands, ...unknown], unknown: [] };
  }
}
