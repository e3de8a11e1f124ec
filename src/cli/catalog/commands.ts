import type { Command } from 'commander';
import { examples, lazily } from '../command.ts';

export function addCatalogCommands(program: Command): void {
  program
    .command('which')
    .description('Show the file that a name or a path means')
    .argument('[agent]', 'a name or a path; absent means the default agent')
    .addHelpText('after', examples('muster which default-agent', 'muster which ./team/ --json'))
    .action(lazily(async () => (await import('./which.ts')).which));
}
