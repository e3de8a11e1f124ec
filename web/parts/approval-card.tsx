import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { JsonObject } from '../../src/core/json.ts';
import { revealInvisible } from '../../src/core/text.ts';
import type { Approval } from '../../src/server/api-types.ts';
import { api } from '../api/routes.ts';
import { useAction } from '../hooks/use-action.ts';
import { useFocus } from '../hooks/use-focus.ts';
import { useLiveLoad } from '../hooks/use-load.ts';
import { addressOf } from '../state/address.ts';
import { diffLines } from '../state/code-lines.ts';
import { asText, formatMoment } from '../state/format.ts';
import { Code } from './code.tsx';
import { Button, Field } from './controls.tsx';
import { Caution, Message, ProblemNote } from './states.tsx';

type Call = Extract<Approval, { kind: 'tool' }>;

interface ApprovalProps {
  runId: string;
  approval: Approval;
  /** Given away from the run, to which the card then leads. */
  askedAt?: string;
  onDecided: () => void;
}

/** They are never cut to fit, since they are what is approved. */
function Arguments({ args }: { args: JsonObject }): JSX.Element {
  return (
    <dl class="arguments">
      {Object.entries(args).map(([name, value]) => (
        <>
          <dt>{revealInvisible(name)}</dt>
          <dd>
            <pre>{revealInvisible(asText(value))}</pre>
          </dd>
        </>
      ))}
    </dl>
  );
}

function Effect({
  runId,
  call,
  askedAt,
}: Pick<ApprovalProps, 'runId' | 'askedAt'> & { call: Call }): JSX.Element {
  const { agent, tool, args, in_doubt: isInDoubt } = call;
  // The file may change while the call waits.
  const { value, problem } = useLiveLoad(() => api.explain(runId, call.approval_id));
  const { summary = '', diff, input_preview: input } = value ?? {};
  return (
    <>
      <p>
        <strong>{agent}</strong> wants to call <code>{tool}</code>.{' '}
        <Message text={revealInvisible(summary)} />
      </p>
      {askedAt && (
        <p class="soft small">
          {formatMoment(askedAt)} · <a href={addressOf('history', runId)}>{input || 'Its run'}</a>
        </p>
      )}
      {problem && <Caution text={`What it would do cannot be told. ${problem.message}`} />}
      {isInDoubt && (
        <Caution text="This call was started before an interruption, and may have had its effect. Check before you repeat it." />
      )}
      {diff ? (
        <>
          <Code lines={diffLines(revealInvisible(diff))} label="What would change" />
          <details>
            <summary class="opener small">Its arguments</summary>
            <Arguments args={args} />
          </details>
        </>
      ) : (
        <Arguments args={args} />
      )}
    </>
  );
}

export function ApprovalCard({ runId, approval, askedAt, onDecided }: ApprovalProps): JSX.Element {
  const { perform, isBusy, problem } = useAction();
  const [reason, setReason] = useState('');
  // The card takes the focus and not a button, so that a key meant for the message approves nothing.
  const card = useFocus<HTMLDivElement>(askedAt === undefined);
  const isInDoubt = approval.kind === 'tool' && approval.in_doubt;

  function decide(approve: boolean): void {
    onDecided();
    perform(() => api.decide(runId, approval.approval_id, { approve, reason, redo: isInDoubt }));
  }

  return (
    <div ref={card} class="card stack approval" role="group" aria-label="Approval needed" tabIndex={-1}>
      {approval.kind === 'tool' ? (
        <Effect runId={runId} call={approval} askedAt={askedAt} />
      ) : (
        <p class="verbatim">{approval.question}</p>
      )}
      <ProblemNote problem={problem} />
      <div class="fields">
        {approval.kind === 'tool' && !isInDoubt && (
          <Field label="If you decline, tell it why" value={reason} onChange={setReason} />
        )}
        <div class="row">
          <Button isBusy={isBusy} onClick={() => decide(false)}>
            {isInDoubt ? 'Go on without it' : 'Decline'}
          </Button>
          <Button look={isInDoubt ? 'plain' : 'primary'} isBusy={isBusy} onClick={() => decide(true)}>
            {isInDoubt ? 'Repeat it' : 'Approve'}
          </Button>
        </div>
      </div>
    </div>
  );
}
