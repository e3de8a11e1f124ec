import { Option, type Command } from 'commander';
import { examples, lazily, positiveInteger } from '../declare.ts';
import { withDisplayOptions, withDoubtOptions } from '../run/commands.ts';
import { withTemporalOptions } from './options.ts';

const SERVER = 'the Temporal server (default: TEMPORAL_ADDRESS, or localhost:7233)';

export function addWorkerCommands(program: Command): void {
  withTemporalOptions(program.command('worker'), SERVER)
    .description('carry out the runs that are started with --temporal')
    .option('-c, --concurrency <n>', 'model and tool calls at once', positiveInteger, 32)
    .addHelpText('after', examples('muster worker --temporal localhost:7233 --concurrency 64'))
    .action(lazily(async () => (await import('./worker.ts')).worker));

  withDoubtOptions(withTemporalOptions(withDisplayOptions(program.command('attach')), SERVER))
    .description('follow a run on Temporal, and answer what it asks')
    .argument('<id>', "the run's id")
    .option('-y, --yes', 'approve every tool call that writes or executes')
    .addOption(new Option('--decline', 'decline every such call').conflicts('yes'))
    .addHelpText('after', examples('muster attach mjm1x2a0-4kq8z1vd --temporal localhost:7233 --yes'))
    .action(lazily(async () => (await import('./attach.ts')).attach));
}
