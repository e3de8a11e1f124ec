import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { problemOf } from './api/client.ts';
import { api } from './api/routes.ts';
import { useAddress } from './hooks/use-address.ts';
import { useLiveLoad } from './hooks/use-load.ts';
import { Attention, useServer } from './hooks/use-server.ts';
import { Count } from './parts/marks.tsx';
import { Page } from './parts/page.tsx';
import { Empty } from './parts/states.tsx';
import { addressOf, type Address, type View } from './state/address.ts';
import { AgentView } from './views/agent/agent-view.tsx';
import { EditorView } from './views/agent/editor-view.tsx';
import { AgentsView } from './views/agents/agents-view.tsx';
import { ApprovalsView } from './views/approvals-view.tsx';
import { CreateView } from './views/create/create-view.tsx';
import { useGeneration, type Generator } from './views/create/use-generation.ts';
import { HistoryView } from './views/history/history-view.tsx';
import { TriggersView } from './views/history/triggers-view.tsx';
import { AgentPicker, RunView } from './views/run/run-view.tsx';
import { ToolsView } from './views/tools/tools-view.tsx';

/** Each tab, with the views that it stands for. */
const TABS: [label: string, ...views: [View, ...View[]]][] = [
  ['Create', 'create'],
  ['Agents', 'agents', 'tools'],
  ['Run', 'run'],
  ['History', 'history', 'triggers'],
  ['Approvals', 'approvals'],
];

function CurrentView({ address, generator }: { address: Address; generator: Generator }): JSX.Element {
  const [first, second] = address.parts;
  switch (address.view) {
    case 'create':
      return <CreateView generator={generator} replaces={first} />;
    case 'agents':
      if (!first) return <AgentsView query={address.query} />;
      return second ? <EditorView name={first} /> : <AgentView name={first} />;
    case 'tools':
      return <ToolsView />;
    case 'run':
      return first ? <RunView name={first} runId={second} /> : <AgentPicker />;
    case 'history':
      return first ? <RunView runId={first} /> : <HistoryView query={address.query} />;
    case 'triggers':
      return <TriggersView />;
    case 'approvals':
      return <ApprovalsView />;
    case undefined:
      return (
        <Page title="Not found">
          <Empty title="Nothing is at this address">Choose a view above.</Empty>
        </Page>
      );
  }
}

export function Shell(): JSX.Element {
  const { can_manage, default_model } = useServer();
  const address = useAddress(can_manage ? 'create' : 'run');
  // Held here, so that an agent goes on being created while another view is shown.
  const generator = useGeneration();
  const pulse = useLiveLoad(() => api.attention().catch((thrown: unknown) => problemOf(thrown).code)).value;
  const attention = typeof pulse === 'object' ? pulse : undefined;
  const counts: Partial<Record<View, number>> = attention
    ? { approvals: attention.approvals, history: attention.failing_triggers + attention.failed_deliveries }
    : {};
  const main = useRef<HTMLElement>(null);

  const focusHeading = (): void => main.current?.querySelector('h1')?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    if (address.visit === 0) return;
    scrollTo(0, 0);
    focusHeading();
  }, [address.visit]);

  return (
    <>
      <button type="button" class="button skip" onClick={focusHeading}>
        Skip to the content
      </button>
      <header class="bar">
        <span class="brand">
          <img src="assets/icon.svg" alt="" width="24" height="24" />
          <span>Muster</span>
        </span>
        <nav aria-label="Views">
          {TABS.map(([label, ...views]) => (
            <a
              key={label}
              href={addressOf(views[0])}
              aria-current={views.some((view) => view === address.view) ? 'page' : undefined}
            >
              {label}
              <Count of={counts[views[0]]} />
            </a>
          ))}
        </nav>
        <span class="model">
          Model <code>{default_model}</code>
        </span>
      </header>
      <main ref={main}>
        {pulse === 'unreachable' && (
          <p class="away" role="status">
            The server does not answer. The page goes on when it is back.
          </p>
        )}
        <Attention.Provider value={attention}>
          <CurrentView key={address.visit} address={address} generator={generator} />
        </Attention.Provider>
      </main>
    </>
  );
}
