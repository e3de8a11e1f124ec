import type { JSX } from 'preact';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import type { Tested } from '../../../src/server/change-types.ts';
import { agentPath, api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { useServer } from '../../hooks/use-server.ts';
import { useWork } from '../../hooks/use-work.ts';
import { originOf } from '../../parts/agent-cards.tsx';
import { AgentTree, FlaggedTools } from '../../parts/agent-tree.tsx';
import { AgentFiles } from '../../parts/code.tsx';
import { Button } from '../../parts/controls.tsx';
import { Page, Section } from '../../parts/page.tsx';
import { Loaded, ProblemNote } from '../../parts/states.tsx';
import { TestResults } from '../../parts/test-results.tsx';
import { Working } from '../../parts/work.tsx';
import { addressOf, editorAddress, queryAddress } from '../../state/address.ts';
import { ChangeInWords } from './change-in-words.tsx';
import { Keeping } from './keeping.tsx';

function Tests({ name }: { name: string }): JSX.Element {
  const worker = useWork<Tested>();
  const tests = worker.work?.result?.tests;
  return (
    <Section title="Tests" aside="Tools that write are stubbed" isCard>
      <div>
        <Button isBusy={worker.isBusy} onClick={() => worker.start(`${agentPath(name)}/test`)}>
          Run its tests
        </Button>
      </div>
      <Working worker={worker} doing="Running its tests" agent={name} />
      {tests && <TestResults tests={tests} />}
    </Section>
  );
}

/** An install that is missing or damaged has no file to mend. */
function Fault({ agent: { name, source, problem: message } }: { agent: AgentDetail }): JSX.Element | null {
  const { can_manage: canManage } = useServer();
  const { perform, isBusy, problem } = useAction();
  if (!message) return null;
  return (
    <ProblemNote problem={problem ?? { code: 'invalid_file', message }} agent={name}>
      {canManage && source !== 'project' && (
        <Button isBusy={isBusy} onClick={() => perform(() => api.install({ name }))}>
          Install it
        </Button>
      )}
    </ProblemNote>
  );
}

export function AgentView({ name }: { name: string }): JSX.Element {
  const { can_change: canChange } = useServer();
  const load = useLiveLoad(() => api.agent(name));
  const actions = load.value && (
    <>
      <a class="button" href={queryAddress('history', { agent: name })}>
        Its runs
      </a>
      {load.value.tree && canChange && (
        <a class="button" href={editorAddress(name)}>
          Edit its files
        </a>
      )}
      {load.value.tree && (
        <a class="button primary" href={addressOf('run', name)}>
          Run it
        </a>
      )}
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
            <Fault agent={agent} />
            <FlaggedTools tree={agent.tree} />
            {agent.tree && canChange && agent.format === 'muster' && <ChangeInWords name={name} />}
            {agent.tree && agent.format !== 'muster' && (
              <p class="soft">
                It is in the {agent.format} format, and is shown as Muster reads it. Its own file is changed
                only by hand.
              </p>
            )}
            <div class="columns">
              <div class="stack">
                {agent.tree && (
                  <Section title="Structure" aside={originOf(agent)} isCard>
                    <AgentTree tree={agent.tree} />
                  </Section>
                )}
                {agent.tree && canChange && <Tests name={name} />}
                {canChange && <Keeping agent={agent} />}
              </div>
              <AgentFiles files={agent.files} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
