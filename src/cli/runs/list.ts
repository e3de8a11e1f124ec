import { listing } from '../columns.ts';
import { clip } from '../../core/text.ts';
import { DEFAULT_LIST_LIMIT, type ListOptions } from '../../history/listing.ts';
import type { RunSummary } from '../../history/records.ts';
import type { Cli, Outcome } from '../command.ts';
import { formatCount, formatStatus, formatTime } from './figures.ts';
import { findRun, withStore } from './store.ts';

const INPUT_WIDTH = 40;

function cellsOf(run: RunSummary): string[] {
  const { run_id, agent, started_at, usage, input_preview } = run;
  const tokens = usage ? formatCount(usage.input_tokens + usage.output_tokens) : '';
  return [run_id, agent, formatStatus(run), formatTime(started_at), tokens, clip(input_preview, INPUT_WIDTH)];
}

export function list(
  cli: Cli,
  { limit = DEFAULT_LIST_LIMIT, before, ...filter }: ListOptions,
): Promise<Outcome> {
  return withStore(cli, async (history) => {
    const { reporter } = cli.workspace;
    const from = before === undefined ? undefined : (await findRun(history, before)).run_id;
    const found = await history.list({ ...filter, limit: limit + 1, before: from });
    const runs = found.slice(0, limit);
    if (runs.length === 0) {
      const { agent, status, search } = filter;
      reporter.note(`No runs${agent ? ` of ${agent}` : ''}${status || search ? ' match' : ''}.`);
      return { json: [] };
    }
    if (found.length > limit)
      reporter.note(`There are older runs: add --before ${runs.at(-1)?.run_id}, or raise --limit.`);
    return {
      json: runs,
      text: listing([['ID', 'AGENT', 'STATUS', 'STARTED', 'TOKENS', 'INPUT'], ...runs.map(cellsOf)]),
    };
  });
}
