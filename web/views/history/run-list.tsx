import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { listedStatusOf, type ListedStatus } from '../../../src/history/records.ts';
import type { RunListing } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { Button } from '../../parts/controls.tsx';
import { Badge, type Tone } from '../../parts/marks.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { facts, formatElapsed, formatMoment, formatTokens } from '../../state/format.ts';
import { STATUS_WORDS } from '../../state/run-progress.ts';

const PAGE_SIZE = 30;
const SEARCHABLE = /\S{3}/u;

const TONES: Record<ListedStatus, Tone> = {
  running: 'plain',
  waiting: 'caution',
  completed: 'good',
  failed: 'bad',
  cancelled: 'plain',
  interrupted: 'caution',
};

export type Filter = Record<'agent' | 'status' | 'q', string>;

/** A search waits for its third letter. */
async function pagesOf({ q, ...filter }: Filter, count: number): Promise<RunListing[]> {
  const runs: RunListing[] = [];
  for (let page = 0; page < count && runs.length === page * PAGE_SIZE; page++) {
    const place = { before: runs.at(-1)?.run_id ?? '', limit: String(PAGE_SIZE) };
    runs.push(...(await api.runs({ ...filter, q: SEARCHABLE.test(q) ? q : '', ...place })));
  }
  return runs;
}

function RunRow({ run, takesFocus }: { run: RunListing; takesFocus: boolean }): JSX.Element {
  const { started_at, ended_at, usage } = run;
  const link = useFocus<HTMLAnchorElement>(useState(takesFocus)[0]);
  const status = run.status === 'queued' ? 'running' : listedStatusOf({ ...run, status: run.status });
  const elapsed = ended_at && formatElapsed(Date.parse(ended_at) - Date.parse(started_at));
  return (
    <li>
      <a ref={link} class="run-row" href={addressOf('history', run.run_id)}>
        <strong>{run.agent}</strong>
        <Badge tone={TONES[status]}>{STATUS_WORDS[status]}</Badge>
        <span class="soft preview">{run.input_preview}</span>
        <span class="soft small">{facts(elapsed, usage && formatTokens(usage))}</span>
        <time class="soft small" dateTime={started_at}>
          {formatMoment(started_at)}
        </time>
      </a>
    </li>
  );
}

export function RunList({ filter }: { filter: Filter }): JSX.Element {
  const [shown, setShown] = useState({ filter, pages: 1 });
  const pages = shown.filter === filter ? shown.pages : 1;
  const load = useLiveLoad(() => pagesOf(filter, pages), [filter, pages]);

  function list(runs: RunListing[]): JSX.Element {
    if (runs.length === 0 && (filter.q || filter.status))
      return <Empty title="No run matches">Try other words, or another status.</Empty>;
    if (runs.length === 0) {
      return (
        <Empty title="No runs yet">
          <a href={filter.agent ? addressOf('run', filter.agent) : addressOf('run')}>
            Run {filter.agent || 'an agent'}
          </a>
          , and each step of it will be here.
        </Empty>
      );
    }
    return (
      <>
        <ol class="card rows" aria-label="Runs">
          {runs.map((run, index) => (
            <RunRow key={run.run_id} run={run} takesFocus={pages > 1 && index === (pages - 1) * PAGE_SIZE} />
          ))}
        </ol>
        {runs.length === pages * PAGE_SIZE && (
          <Button onClick={() => setShown({ filter, pages: pages + 1 })}>Show older runs</Button>
        )}
      </>
    );
  }
  return <Loaded load={load}>{list}</Loaded>;
}
