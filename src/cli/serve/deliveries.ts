import type { Delivery } from '../../core/delivery.ts';
import { MusterError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { listDeliveries, sendAgain } from '../../history/outbox.ts';
import { table } from '../columns.ts';
import type { Cli, Outcome } from '../command.ts';
import { withStore } from '../runs/store.ts';

function cellsOf({ delivery_id, run_id, target, status, attempts, error = '' }: Delivery): string[] {
  return [delivery_id, run_id, target, status, String(attempts), error];
}

export function list(cli: Cli, { all }: { all?: boolean }): Promise<Outcome> {
  return withStore(cli, async (history) => {
    const found = await history.read(
      (database) => listDeliveries(database, { all }),
      () => [],
    );
    if (found.length > 0)
      return {
        json: found,
        text: table([['ID', 'RUN', 'TO', 'STATUS', 'TRIES', 'ERROR'], ...found.map(cellsOf)]),
      };
    cli.workspace.reporter.note(all ? 'No deliveries.' : 'Nothing waits to be delivered.');
    return { json: found };
  });
}

export function retry(cli: Cli, given: string[]): Promise<Outcome> {
  return withStore(cli, async (history) => {
    const known = await history.read(
      (database) => listDeliveries(database, { all: given.length > 0 }),
      () => [],
    );
    const knownIds = known.map(({ delivery_id }) => delivery_id);
    const unknown = given.find((id) => !knownIds.includes(id));
    if (unknown)
      throw new MusterError('usage', `There is no delivery ${unknown}.`, {
        hint: 'List them with `muster deliveries`.',
      });
    const ids = given.length > 0 ? given : knownIds;
    const count = await history.read(
      (database) => sendAgain(database, ids),
      () => 0,
    );
    return {
      json: { queued: ids },
      text: `Queued ${plural(count, 'result')}. \`muster serve --triggers\` sends them.`,
    };
  });
}
