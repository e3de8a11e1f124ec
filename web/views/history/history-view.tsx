import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RunListing } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { noteAddress } from '../../hooks/use-address.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { useServer } from '../../hooks/use-server.ts';
import { Button } from '../../parts/controls.tsx';
import { Page } from '../../parts/page.tsx';
import { Empty, Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf, queryAddress } from '../../state/address.ts';
import { formatMoment } from '../../state/format.ts';
import { timeAndTokensOf, StatusBadge } from './run-facts.tsx';

const PAGE_SIZE = 30;

function pageOf(agent: string, before = ''): Promise<RunListing[]> {
  return api.runs({ agent, before, limit: String(PAGE_SIZE) });
}

function RunRow({ run, takesFocus }: { run: RunListing; takesFocus: boolean }): JSX.Element {
  const link = useFocus<HTMLAnchorElement>(takesFocus);
  return (
    <li>
      <a ref={link} class="run-row" href={addressOf('history', run.run_id)}>
        <strong>{run.agent}</strong>
        <StatusBadge status={run.status} />
        <span class="soft preview">{run.input_preview}</span>
        <span class="soft small">{timeAndTokensOf(run)}</span>
        <time class="soft small" dateTime={run.started_at}>
          {formatMoment(run.started_at)}
        </time>
      </a>
    </li>
  );
}

function RunList({ agent }: { agent: string }): JSX.Element {
  const newest = useLoad(() => pageOf(agent));
  const [older, setOlder] = useState<RunListing[][]>([]);
  const { perform, isBusy, problem } = useAction();

  function list(first: RunListing[]): JSX.Element {
    const runs = [first, ...older].flat();
    const showOlder = async (): Promise<void> =>
      setOlder([...older, await pageOf(agent, runs.at(-1)?.run_id)]);
    if (runs.length === 0) {
      return (
        <Empty title="No runs yet">
          <a href={agent ? addressOf('run', agent) : addressOf('run')}>Run {agent || 'an agent'}</a>, and each
          step of it will be here.
        </Empty>
      );
    }
    return (
      <>
        <ol class="card rows" aria-label="Runs">
          {runs.map((run) => (
            <RunRow key={run.run_id} run={run} takesFocus={run === older.at(-1)?.[0]} />
          ))}
        </ol>
        <ProblemNote problem={problem} />
        {(older.at(-1) ?? first).length === PAGE_SIZE && (
          <Button isBusy={isBusy} onClick={() => perform(showOlder)}>
            Show older runs
          </Button>
        )}
      </>
    );
  }
  return <Loaded load={newest}>{list}</Loaded>;
}

export function HistoryView({ agent: initial }: { agent: string }): JSX.Element {
  const { history } = useServer();
  const [agent, setAgent] = useState(initial);
  const names = useLoad(api.agents).value?.map(({ name }) => name) ?? [];

  function choose(name: string): void {
    setAgent(name);
    noteAddress(queryAddress('history', name));
  }

  const filter = (
    <select
      aria-label="Show the runs of"
      value={agent}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {[...new Set(['', ...names, initial])].map((name) => (
        <option key={name} value={name}>
          {name || 'All agents'}
        </option>
      ))}
    </select>
  );
  return (
    <Page
      title="History"
      lead="Runs from this page, the API and the terminal, newest first."
      actions={history && filter}
    >
      {history ? (
        <RunList key={agent} agent={agent} />
      ) : (
        <Empty title="The history is off">This server does not record its runs.</Empty>
      )}
    </Page>
  );
}
