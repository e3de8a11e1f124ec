import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAddress } from './hooks/use-address.ts';
import { useServer } from './hooks/use-server.ts';
import { Page } from './parts/page.tsx';
import { Empty } from './parts/states.tsx';
import { addressOf, VIEWS, type Address, type View } from './state/address.ts';
import { AgentView } from './views/agents/agent-view.tsx';
import { AgentsView } from './views/agents/agents-view.tsx';
import { CreateView } from './views/create/create-view.tsx';
import { useGeneration, type Generator } from './views/create/use-generation.ts';
import { HistoryView } from './views/history/history-view.tsx';
import { TimelineView } from './views/history/timeline-view.tsx';
import { AgentPicker, RunView } from './views/run/run-view.tsx';

const LABELS: Record<View, string> = { create: 'Create', agents: 'Agents', run: 'Run', history: 'History' };

function CurrentView({ address, generator }: { address: Address; generator: Generator }): JSX.Element {
  const [first, second] = address.parts;
  switch (address.view) {
    case 'create':
      return <CreateView generator={generator} />;
    case 'agents':
      return first ? <AgentView name={first} /> : <AgentsView query={address.query} />;
    case 'run':
      return first ? <RunView name={first} runId={second} /> : <AgentPicker />;
    case 'history':
      return first ? <TimelineView id={first} /> : <HistoryView agent={address.query} />;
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
          {VIEWS.map((view) => (
            <a key={view} href={addressOf(view)} aria-current={view === address.view ? 'page' : undefined}>
              {LABELS[view]}
            </a>
          ))}
        </nav>
        <span class="model">
          Model <code>{default_model}</code>
        </span>
      </header>
      <main ref={main}>
        <CurrentView key={address.visit} address={address} generator={generator} />
      </main>
    </>
  );
}
