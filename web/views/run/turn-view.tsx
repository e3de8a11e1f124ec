import type { JSX } from 'preact';
import { useServer } from '../../hooks/use-server.ts';
import { Markdown } from '../../parts/markdown.tsx';
import { StatusMark } from '../../parts/marks.tsx';
import { Outcome, RunInput } from '../../parts/outcome.tsx';
import { ProblemNote } from '../../parts/states.tsx';
import { StepList } from '../../parts/step-list.tsx';
import { addressOf } from '../../state/address.ts';
import { facts, formatTokens } from '../../state/format.ts';
import { describeRun, notableSteps } from '../../state/run-progress.ts';
import { ApprovalCard } from './approval-card.tsx';
import { Members } from './members.tsx';
import { isLive, type Turn } from './use-turns.ts';

interface TurnProps {
  turn: Turn;
  onReconnect: () => void;
  onDecided: () => void;
}

export function TurnView({ turn, onReconnect, onDecided }: TurnProps): JSX.Element {
  const { history } = useServer();
  const { id, input, run, lost } = turn;
  const { panel, answer, result } = run;
  const [approval] = run.approvals;
  return (
    <article class="stack turn">
      <RunInput {...input} />
      <StepList steps={notableSteps(run)} />
      {panel && <Members panel={panel} />}
      {/* While it is busy, a screen reader waits for the whole answer instead of reading each piece. */}
      <div class="stack answer" aria-live={panel ? 'off' : 'polite'} aria-busy={isLive(turn)}>
        {result?.status !== 'completed' && answer && <Markdown text={answer} />}
        {result && <Outcome result={result} />}
      </div>
      {approval && (
        <ApprovalCard key={approval.approval_id} runId={id} approval={approval} onDecided={onDecided} />
      )}
      {lost ? (
        <ProblemNote problem={lost} onRetry={onReconnect} />
      ) : (
        <p class="row soft small">
          {!result && <StatusMark status={approval ? 'warning' : 'running'} />}
          <span role="status">{facts(describeRun(run), result && formatTokens(result.usage))}</span>
          {result && history && <a href={addressOf('history', id)}>Timeline</a>}
        </p>
      )}
    </article>
  );
}
