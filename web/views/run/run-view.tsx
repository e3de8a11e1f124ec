import type { JSX } from 'preact';
import { api } from '../../api/routes.ts';
import { noteAddress } from '../../hooks/use-address.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { AgentCards } from '../../parts/agent-cards.tsx';
import { Page } from '../../parts/page.tsx';
import { Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { Conversation } from './conversation.tsx';
import { turnsUpTo } from './use-turns.ts';

export function AgentPicker(): JSX.Element {
  const load = useLoad(api.agents);
  return (
    <Page title="Run an agent" lead="Chat with an agent, or give a panel some files to judge.">
      <Loaded load={load}>{(agents) => <AgentCards agents={agents} opens="run" />}</Loaded>
    </Page>
  );
}

export function RunView({ name, runId }: { name: string; runId?: string }): JSX.Element {
  const load = useLoad(() => Promise.all([api.agent(name), runId ? turnsUpTo(runId) : []]));
  const [shown] = load.value ?? [];
  const actions = shown && (
    <>
      <a class="button" href={addressOf('agents', name)}>
        Details
      </a>
      <a class="button" href={addressOf('run', name)}>
        Start over
      </a>
    </>
  );
  return (
    <Page
      title={name}
      lead={shown?.description}
      parent={{ label: 'Run', address: addressOf('run') }}
      actions={actions}
      isNarrow
    >
      <Loaded load={load}>
        {([agent, earlier]) =>
          agent.problem ? (
            <ProblemNote problem={{ message: agent.problem }} onRetry={load.reload} />
          ) : (
            <Conversation
              agent={agent}
              earlier={earlier}
              onStart={(id) => noteAddress(addressOf('run', name, id))}
              fillsPage
            />
          )
        }
      </Loaded>
    </Page>
  );
}
