import { CommanderError } from 'commander';
import { MusterError } from '../core/errors.ts';
import { report } from './command.ts';
import { createProgram, withImpliedRun } from './program.ts';

async function main(): Promise<void> {
  // A reader that has seen enough, such as `head`, closes the pipe. That is no failure.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
    });
  }

  const args = process.argv.slice(2);
  const program = createProgram();
  try {
    await program.parseAsync(withImpliedRun(args, program), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) {
      const text = error.code === 'commander.help' ? 'a command is needed' : error.message;
      const [message = '', ...rest] = text.replace(/^error: /, '').split('\n');
      const hint = [...rest, 'See `muster --help`.'].join(' ');
      report({ error: new MusterError('usage', message, { hint }) }, args.includes('--json'));
    }
  }
}

export function start(): void {
  // Node ends when nothing is left to wait for, which is no success if the command has not ended.
  const stalled = (): void => report({ error: new MusterError('internal', 'The command stalled.') }, false);
  process.once('beforeExit', stalled);
  void main().finally(() => process.off('beforeExit', stalled));
}
