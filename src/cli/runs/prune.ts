import { MusterError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { Cli, Outcome } from '../command.ts';
import { withStore } from './store.ts';

interface PruneFlags {
  /** In milliseconds. */
  olderThan?: number;
  keep?: number;
  all?: boolean;
  dryRun?: boolean;
}

export async function prune(
  cli: Cli,
  { olderThan, keep, all, dryRun = false }: PruneFlags,
): Promise<Outcome> {
  if (olderThan === undefined && keep === undefined && !all) {
    throw new MusterError('usage', 'Say which runs to remove.', {
      hint: 'For example `muster runs prune --older-than 30d`, or --keep 1000, or --all.',
    });
  }
  const before = olderThan === undefined ? undefined : Date.now() - olderThan;
  const removed = await withStore(cli, (history) => history.prune({ before, keep, dryRun }));
  return {
    json: { removed, dry_run: dryRun },
    text: `${dryRun ? 'Would remove' : 'Removed'} ${plural(removed, 'run')}.`,
  };
}
