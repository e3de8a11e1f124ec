import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Applied, Proposed } from '../../../src/server/change-types.ts';
import { agentPath } from '../../api/routes.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useTyped } from '../../hooks/use-typed.ts';
import { useWork } from '../../hooks/use-work.ts';
import { Code } from '../../parts/code.tsx';
import { Button, Form, submitOnEnter } from '../../parts/controls.tsx';
import { Section } from '../../parts/page.tsx';
import { Questions } from '../../parts/questions.tsx';
import { Caution, Done } from '../../parts/states.tsx';
import { TestResults } from '../../parts/test-results.tsx';
import { Working } from '../../parts/work.tsx';
import { diffLines } from '../../state/code-lines.ts';
import type { Exchange } from '../../state/exchanges.ts';

const BEHAVIOURS: Record<NonNullable<Applied['behaviour']>, string> = {
  changed: 'A new case failed before this change, and passes now.',
  unchanged: 'It behaved as before on the case that was tried, so you may want to say it another way.',
  unknown: 'No case could show whether its behaviour changed.',
};

function Proposal({
  diff,
  onApply,
  onDiscard,
}: {
  diff: string;
  onApply: () => void;
  onDiscard: () => void;
}): JSX.Element {
  const card = useFocus<HTMLDivElement>();
  return (
    <div ref={card} class="card stack" role="group" aria-label="Proposed change" tabIndex={-1}>
      <Code lines={diffLines(diff)} label="What would change" />
      <div class="row">
        <Button onClick={onDiscard}>Discard</Button>
        <Button look="primary" onClick={onApply}>
          Apply
        </Button>
      </div>
    </div>
  );
}

/** A sentence becomes a diff, and nothing is written until that is applied. */
export function ChangeInWords({ name }: { name: string }): JSX.Element {
  const [change, setChange] = useTyped(`change ${name}`);
  const [exchanges, setExchanges] = useState<Exchange[]>([]);
  const [proposer, applier] = [useWork<Proposed>(), useWork<Applied>()];
  const [proposed, applied] = [proposer.work?.result, applier.work?.result];

  function propose(given: Exchange[]): void {
    if (proposer.isBusy || applier.isBusy) return;
    setExchanges(given);
    applier.clear();
    proposer.start(`${agentPath(name)}/edit`, { change, answers: given.map(({ answer }) => answer) });
  }

  return (
    <Section title="Change it">
      <Form class="composer inline" onSubmit={() => propose([])}>
        <textarea
          aria-label="What should be different"
          placeholder="Say what should be different. You see the diff before anything is written."
          required
          value={change}
          onInput={(event) => setChange(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
        <Button isBusy={proposer.isBusy || applier.isBusy}>Show the diff</Button>
      </Form>
      <Working worker={proposer} doing="Working out the change" agent={name} />
      {proposed?.status === 'needs_clarification' && (
        <Questions questions={proposed.questions} earlier={exchanges} takesFocus onAnswer={propose} />
      )}
      {proposed?.status === 'unchanged' && <p role="status">That changes nothing in its files.</p>}
      {proposed?.status === 'proposed' && !applier.work && (
        <Proposal
          diff={proposed.diff}
          onApply={() => applier.start(`proposals/${proposed.proposal_id}/apply`, {}, () => setChange(''))}
          onDiscard={proposer.clear}
        />
      )}
      {proposed && 'allow' in proposed && proposed.allow?.[0] && (
        <Caution
          text={`Such calls still wait for approval, unless the server or a trigger allows them: \`${proposed.allow.join('`, `')}\`.`}
        />
      )}
      <Working worker={applier} doing="Saving it, and running its tests" agent={name} />
      {applied && <Done text={`Changed. ${applied.behaviour ? BEHAVIOURS[applied.behaviour] : ''}`} />}
      {applied && applied.tests.length > 0 && <TestResults tests={applied.tests} />}
    </Section>
  );
}
