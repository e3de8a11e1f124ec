import type { JSX } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { api } from '../../api/routes.ts';
import { noteAddress } from '../../hooks/use-address.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { Attention, useServer } from '../../hooks/use-server.ts';
import { Choice, Field } from '../../parts/controls.tsx';
import { Count } from '../../parts/marks.tsx';
import { Page } from '../../parts/page.tsx';
import { Empty } from '../../parts/states.tsx';
import { addressOf, queryAddress, type Address } from '../../state/address.ts';
import { STATUS_WORDS } from '../../state/run-progress.ts';
import { RunList, type Filter } from './run-list.tsx';

function FilteredRuns({ query: { agent = '', status = '', q = '' } }: Pick<Address, 'query'>): JSX.Element {
  const [filter, setFilter] = useState<Filter>({ agent, status, q });
  const names = useLiveLoad(api.agents).value?.map(({ name }) => name) ?? [];
  const setter =
    (key: keyof Filter) =>
    (value: string): void => {
      setFilter({ ...filter, [key]: value });
      noteAddress(queryAddress('history', { ...filter, [key]: value }));
    };
  return (
    <>
      <div class="fields" role="search">
        <Field
          label="Search"
          placeholder="Words in the input or the answer"
          value={filter.q}
          onChange={setter('q')}
        />
        <Choice
          label="Agent"
          value={filter.agent}
          options={Array.from(new Set(['', ...names, agent]), (name) => [name, name || 'All agents'])}
          onChange={setter('agent')}
        />
        <Choice
          label="Status"
          value={filter.status}
          options={[['', 'Any status'], ...Object.entries(STATUS_WORDS)]}
          onChange={setter('status')}
        />
      </div>
      <RunList filter={filter} />
    </>
  );
}

export function HistoryView({ query }: Pick<Address, 'query'>): JSX.Element {
  const { history, has_triggers: hasTriggers } = useServer();
  const { failing_triggers: triggers = 0, failed_deliveries: deliveries = 0 } = useContext(Attention) ?? {};
  const actions = hasTriggers && (
    <a class="button" href={addressOf('triggers')}>
      Triggers
      <Count of={triggers + deliveries} />
    </a>
  );
  return (
    <Page
      title="History"
      lead="Runs from this page, the API, triggers and the terminal, newest first."
      actions={actions}
    >
      {history ? (
        <FilteredRuns query={query} />
      ) : (
        <Empty title="The history is off">This server does not record its runs.</Empty>
      )}
    </Page>
  );
}
