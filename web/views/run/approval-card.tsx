import type { JSX } from 'preact';
import { revealInvisible } from '../../../src/core/text.ts';
import type { Approval } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { Button } from '../../parts/controls.tsx';
import { ProblemNote } from '../../parts/states.tsx';
import { asText } from '../../state/format.ts';

interface ApprovalProps {
  runId: string;
  approval: Approval;
  onDecided: () => void;
}

export function ApprovalCard({ runId, approval, onDecided }: ApprovalProps): JSX.Element {
  const { perform, isBusy, problem } = useAction();
  // The card takes the focus and not a button, so that a key meant for the message approves nothing.
  const card = useFocus<HTMLDivElement>();

  function decide(approve: boolean): void {
    onDecided();
    perform(() => api.decide(runId, approval.approval_id, approve));
  }

  return (
    <div ref={card} class="card stack approval" role="group" aria-label="Approval needed" tabIndex={-1}>
      {approval.kind === 'tool' ? (
        <>
          <p>
            <strong>{approval.agent}</strong> wants to call <code>{approval.tool}</code>, which can write or
            execute.
          </p>
          <pre>{revealInvisible(asText(approval.args))}</pre>
        </>
      ) : (
        <p class="verbatim">{approval.question}</p>
      )}
      <ProblemNote problem={problem} />
      <div class="row">
        <Button isBusy={isBusy} onClick={() => decide(false)}>
          Decline
        </Button>
        <Button look="primary" isBusy={isBusy} onClick={() => decide(true)}>
          Approve
        </Button>
      </div>
    </div>
  );
}
