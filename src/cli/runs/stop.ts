import { stopRun } from '../../history/stops.ts';
import type { Cli, Outcome } from '../command.ts';
import { findRun, withStore } from './store.ts';

export function stop(cli: Cli, given: string): Promise<Outcome> {
  return withStore(cli, async (history) => {
    const { run_id, status: before } = await findRun(history, given);
    await stopRun(history, run_id);
    const { status } = await findRun(history, run_id);
    const isStopped = status === 'cancelled' && before !== status;
    return {
      json: { run_id, status },
      text: isStopped ? `Stopped ${run_id}.` : `${run_id} had ended: ${status}.`,
    };
  });
}
