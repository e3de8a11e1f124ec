import type { JSX } from 'preact';
import type { Generated } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { useServer } from '../../hooks/use-server.ts';
import { AgentTree, FlaggedTools } from '../../parts/agent-tree.tsx';
import { AgentFiles } from '../../parts/code.tsx';
import { Button } from '../../parts/controls.tsx';
import { Section } from '../../parts/page.tsx';
import { Caution, Message, ProblemNote } from '../../parts/states.tsx';
import { TestResults } from '../../parts/test-results.tsx';
import { addressOf } from '../../state/address.ts';
import { Conversation } from '../run/conversation.tsx';

interface CreatedProps {
  created: Extract<Generated, { status: 'created' }>;
  isNew: boolean;
  replaces?: string;
  /** It has taken another's name, so what is shown here no longer holds. */
  onMoved: () => void;
}

function Replacement({
  created: { name, name_taken: taken },
  replaces = taken,
  onMoved,
}: CreatedProps): JSX.Element | null {
  const { can_change: canChange } = useServer();
  const { perform, isBusy, problem } = useAction();
  if (replaces === undefined || replaces === name) return null;

  async function replace(to: string): Promise<void> {
    await api.rename(name, { to, replace: true });
    onMoved();
    location.hash = addressOf('agents', to);
  }

  return (
    <>
      <Caution
        text={`There is already an agent ${replaces}, so this one is ${name}. Keep both, or replace that one, which can be restored.`}
      >
        {canChange && (
          <Button isBusy={isBusy} onClick={() => perform(() => replace(replaces))}>
            Replace {replaces}
          </Button>
        )}
      </Caution>
      <ProblemNote problem={problem} />
    </>
  );
}

export function CreatedAgent(props: CreatedProps): JSX.Element {
  const { name, tests, assumptions, example } = props.created;
  const heading = useFocus<HTMLHeadingElement>(props.isNew);
  const now = useLiveLoad(() => api.agent(name));
  const agent = now.value ?? props.created.agent;
  if (now.problem?.code === 'agent_not_found')
    return <p class="soft">{name} has since been renamed or deleted.</p>;
  return (
    <>
      <div class="page-head">
        <div>
          <h2 ref={heading} tabIndex={-1} class="large">
            {name}
          </h2>
          <p class="soft">{agent.description}</p>
        </div>
        <div class="row">
          <a class="button" href={addressOf('agents', name)}>
            Change it
          </a>
          <a class="button" href={addressOf('run', name)}>
            Open in Run
          </a>
        </div>
      </div>
      <Replacement {...props} />
      <FlaggedTools tree={agent.tree} />
      <div class="columns">
        <div class="stack">
          <Section title="Structure" isCard>
            {agent.tree ? <AgentTree tree={agent.tree} /> : <p class="soft">{agent.problem}</p>}
          </Section>
          <Section title="Tests" isCard>
            <TestResults tests={tests} />
          </Section>
          {assumptions.length > 0 && (
            <Section title="Assumptions" isCard>
              {assumptions.map((text) => (
                <p class="soft small">
                  <Message text={text} />
                </p>
              ))}
            </Section>
          )}
        </div>
        <AgentFiles files={agent.files} />
      </div>
      <Section title="Try it">
        <Conversation agent={agent} draft={example} />
      </Section>
    </>
  );
}
