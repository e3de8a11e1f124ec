import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { WaitingCall } from '../../src/core/events.ts';
import { api } from '../api/routes.ts';
import { useLiveLoad } from '../hooks/use-load.ts';
import { Attention } from '../hooks/use-server.ts';
import { ApprovalCard } from '../parts/approval-card.tsx';
import { Page } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';

const PAGE_SIZE = 20;

/** The next card moves into the place of the last, so the focus goes where a key approves nothing. */
function focusHeading(): void {
  document.querySelector('h1')?.focus({ preventScroll: true });
}

function Cards({ calls }: { calls: WaitingCall[] }): JSX.Element {
  const more = (useContext(Attention)?.approvals ?? 0) - PAGE_SIZE;
  if (calls.length === 0)
    return (
      <Empty title="Nothing waits for you">
        A call that writes or executes waits here until someone answers it.
      </Empty>
    );
  return (
    <>
      <ol class="stack" aria-label="Calls that wait">
        {calls.map(({ run_id, asked_at, arguments: args, ...call }) => (
          <li key={`${run_id} ${call.approval_id}`}>
            <ApprovalCard
              runId={run_id}
              approval={{ ...call, kind: 'tool', span: '', args }}
              askedAt={asked_at}
              onDecided={focusHeading}
            />
          </li>
        ))}
      </ol>
      {more > 0 && <p class="soft">{more} more wait behind these.</p>}
    </>
  );
}

export function ApprovalsView(): JSX.Element {
  const load = useLiveLoad(() => api.approvals(PAGE_SIZE));
  return (
    <Page title="Approvals" lead="The calls that wait for a person, in any run, oldest first." isNarrow>
      <Loaded load={load}>{(calls) => <Cards calls={calls} />}</Loaded>
    </Page>
  );
}
