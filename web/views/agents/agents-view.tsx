import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../../src/core/text.ts';
import type { AgentSummary } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { noteAddress } from '../../hooks/use-address.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { useServer } from '../../hooks/use-server.ts';
import { AgentCards } from '../../parts/agent-cards.tsx';
import { Button } from '../../parts/controls.tsx';
import { Page, Section } from '../../parts/page.tsx';
import { Empty, Loaded } from '../../parts/states.tsx';
import { addressOf, queryAddress, type Address } from '../../state/address.ts';
import { RegistryHits } from './registry-hits.tsx';
import { JustRemoved, RemovedAgents } from './removed-agents.tsx';
import { Updates } from './updates.tsx';

function OwnAgents({ agents, words }: { agents: AgentSummary[]; words: string }): JSX.Element {
  const wanted = words.toLowerCase().split(/\s+/);
  const shown = agents.filter(({ name, description }) =>
    wanted.every((word) => `${name} ${description}`.toLowerCase().includes(word)),
  );
  return (
    <Section title="Ready to run" aside={<span role="status">{plural(shown.length, 'agent')}</span>}>
      {shown.length > 0 ? (
        <AgentCards agents={shown} opens="agents" />
      ) : (
        <Empty title="No agent here matches">Try other words, or fewer.</Empty>
      )}
    </Section>
  );
}

export function AgentsView({ query }: Pick<Address, 'query'>): JSX.Element {
  const { can_manage: canManage, can_change: canChange } = useServer();
  const [words, setWords] = useState(query.q ?? '');
  const [checks, setChecks] = useState(0);
  const agents = useLiveLoad(api.agents);

  function search(text: string): void {
    setWords(text);
    noteAddress(queryAddress('agents', { q: text }));
  }

  return (
    <Page
      title="Agents"
      lead={
        canManage
          ? 'Those of this project, those installed, and those that come with Muster.'
          : 'Those that this server was started with.'
      }
      actions={
        canManage && (
          <>
            {canChange && (
              <a class="button" href={addressOf('tools')}>
                Tools
              </a>
            )}
            <Button onClick={() => setChecks(checks + 1)}>Check for updates</Button>
          </>
        )
      }
    >
      {query.removed && <JustRemoved id={query.removed} />}
      {checks > 0 && <Updates key={checks} agents={agents.value ?? []} />}
      <input
        type="search"
        aria-label="Search agents"
        placeholder="Search by name or by what it does"
        value={words}
        onInput={(event) => search(event.currentTarget.value)}
      />
      <Loaded load={agents}>{(all) => <OwnAgents agents={all} words={words} />}</Loaded>
      {canManage && <RegistryHits words={words} agents={agents.value ?? []} />}
      {canChange && <RemovedAgents />}
    </Page>
  );
}
