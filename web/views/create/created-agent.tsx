import type { JSX } from 'preact';
import type { Generated } from '../../../src/server/api-types.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { AgentTree } from '../../parts/agent-tree.tsx';
import { AgentFiles } from '../../parts/code.tsx';
import { StatusMark } from '../../parts/marks.tsx';
import { Section } from '../../parts/page.tsx';
import { Caution, Message } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { Conversation } from '../run/conversation.tsx';

type Created = Extract<Generated, { status: 'created' }>;

const TEST_MARKS = { passed: 'done', failed: 'failed', not_run: 'stopped' } as const;

function Tests({ tests }: Pick<Created, 'tests'>): JSX.Element {
  const passed = tests.filter(({ status }) => status === 'passed').length;
  return (
    <Section title="Tests" aside={tests.length > 0 && `${passed} of ${tests.length} passed`} isCard>
      {tests.length === 0 && <p class="soft small">None was run.</p>}
      <ul class="stack close checks">
        {tests.map(({ name, input, status, problems }) => (
          <li>
            <StatusMark status={TEST_MARKS[status]} label={status.replace('_', ' ')} />
            <div>
              <p>{name}</p>
              {status !== 'passed' && [input, ...problems].map((line) => <p class="soft small">{line}</p>)}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function CreatedAgent({ created, isNew }: { created: Created; isNew: boolean }): JSX.Element {
  const { name, agent, tools, tests, assumptions, example } = created;
  const heading = useFocus<HTMLHeadingElement>(isNew);
  const flagged = tools.filter(({ status }) => status === 'needs_review').map((tool) => `\`${tool.name}\``);
  return (
    <>
      <div class="page-head">
        <div>
          <h2 ref={heading} tabIndex={-1} class="large">
            {name}
          </h2>
          <p class="soft">{agent.description}</p>
        </div>
        <a class="button" href={addressOf('run', name)}>
          Open in Run
        </a>
      </div>
      {flagged.length > 0 && (
        <Caution
          text={`Flagged for review: ${flagged.join(', ')}. No tool in the library does that job yet; \`muster tools review\` sets one up.`}
        />
      )}
      <div class="columns">
        <div class="stack">
          <Section title="Structure" isCard>
            {agent.tree ? <AgentTree tree={agent.tree} /> : <p class="soft">{agent.problem}</p>}
          </Section>
          <Tests tests={tests} />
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
