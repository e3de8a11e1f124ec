import type { JSX } from 'preact';
import { api } from '../../api/routes.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { originOf } from '../../parts/agent-cards.tsx';
import { AgentTree } from '../../parts/agent-tree.tsx';
import { AgentFiles } from '../../parts/code.tsx';
import { Page, Section } from '../../parts/page.tsx';
import { Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf, queryAddress } from '../../state/address.ts';

export function AgentView({ name }: { name: string }): JSX.Element {
  const load = useLoad(() => api.agent(name));
  const actions = load.value?.tree && (
    <>
      <a class="button" href={queryAddress('history', name)}>
        Its runs
      </a>
      <a class="button primary" href={addressOf('run', name)}>
        Run it
      </a>
    </>
  );
  return (
    <Page
      title={name}
      lead={load.value?.description}
      parent={{ label: 'Agents', address: addressOf('agents') }}
      actions={actions}
    >
      <Loaded load={load}>
        {(agent) => (
          <>
            {agent.problem && (
              <ProblemNote
                problem={{ message: agent.problem, hint: `\`muster validate ${name}\` says more.` }}
              />
            )}
            <div class="columns">
              {agent.tree && (
                <Section title="Structure" aside={originOf(agent)} isCard>
                  <AgentTree tree={agent.tree} />
                </Section>
              )}
              <AgentFiles files={agent.files} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
