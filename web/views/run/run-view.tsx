import type { JSX } from 'preact';
import { api } from '../../api/routes.ts';
import { noteAddress } from '../../hooks/use-address.ts';
import { useLiveLoad, useLoad } from '../../hooks/use-load.ts';
import { AgentCards } from '../../parts/agent-cards.tsx';
import { FlaggedTools } from '../../parts/agent-tree.tsx';
import { Page } from '../../parts/page.tsx';
import { Loaded, Loading, ProblemNote } from '../../parts/states.tsx';
import { addressOf, queryAddress } from '../../state/address.ts';
import { Conversation } from './conversation.tsx';
import { turnsUpTo, type Asked } from './use-turns.ts';

export function AgentPicker(): JSX.Element {
  const load = useLiveLoad(api.agents);
  return (
    <Page title="Run an agent" lead="Chat with an agent, or give a panel some files to judge.">
      <Loaded load={load}>{(agents) => <AgentCards agents={agents} opens="run" />}</Loaded>
    </Page>
  );
}

function AgentAndTurns({ name, earlier }: { name: string; earlier: Asked[] }): JSX.Element {
  const { value: agent, problem, reload } = useLiveLoad(() => api.agent(name));
  const canRun = agent !== undefined && !agent.problem;
  const actions = agent && (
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
      lead={agent?.description}
      parent={{ label: 'Its runs', address: queryAddress('history', { agent: name }) }}
      actions={actions}
      isNarrow
    >
      {earlier.length > 0 && problem?.code === 'agent_not_found' ? (
        <p class="soft">No agent of this name is served here now, so it takes no new message.</p>
      ) : (
        <ProblemNote problem={problem} onRetry={reload} />
      )}
      {agent?.problem && (
        <ProblemNote problem={{ code: 'invalid_file', message: agent.problem }} agent={name} />
      )}
      <FlaggedTools tree={agent?.tree} />
      {agent || problem ? (
        <Conversation
          agent={canRun ? agent : undefined}
          earlier={earlier}
          onStart={(id) => noteAddress(addressOf('run', name, id))}
          fillsPage
        />
      ) : (
        <Loading />
      )}
    </Page>
  );
}

/** The one view of a run, with the turns before it, whether it is reached from Run or from History. */
export function RunView({ name = '', runId }: { name?: string; runId?: string }): JSX.Element {
  const load = useLoad(async () => {
    if (!runId) return undefined;
    const [{ agent }, earlier] = [await api.run(runId), await turnsUpTo(runId)];
    return { name: earlier.at(-1)?.agent ?? (name || agent), earlier };
  });
  if (!runId) return <AgentAndTurns name={name} earlier={[]} />;
  if (load.value) return <AgentAndTurns {...load.value} />;
  return (
    <Page title="Run" parent={{ label: 'History', address: addressOf('history') }} isNarrow>
      <Loaded load={load}>{() => null}</Loaded>
    </Page>
  );
}
