import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { isPanelOutput } from '../../../src/core/findings.ts';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import { downloadReport } from '../../api/report.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useServer } from '../../hooks/use-server.ts';
import { ApprovalCard } from '../../parts/approval-card.tsx';
import { Button } from '../../parts/controls.tsx';
import { Markdown } from '../../parts/markdown.tsx';
import { StatusMark } from '../../parts/marks.tsx';
import { Outcome, RunInput } from '../../parts/outcome.tsx';
import { Section } from '../../parts/page.tsx';
import { ProblemNote } from '../../parts/states.tsx';
import { StepList } from '../../parts/step-list.tsx';
import { facts, formatElapsed, formatMoment, formatTokens } from '../../state/format.ts';
import {
  attemptsOf,
  describeRun,
  isLive,
  notableSteps,
  statusOf,
  type RunProgress,
} from '../../state/run-progress.ts';
import { Correction, routersIn } from './correction.tsx';
import { Members } from './members.tsx';
import type { Turn } from './use-turns.ts';

const MARKS = {
  running: 'running',
  waiting: 'warning',
  completed: 'done',
  failed: 'failed',
  cancelled: 'stopped',
  interrupted: 'warning',
} as const;
const REPORTS = { html: 'HTML', md: 'Markdown', sarif: 'SARIF' };

interface TurnProps {
  turn: Turn;
  /** Absent when it is no longer served. */
  agent?: AgentDetail;
  isLast: boolean;
  startsOpen: boolean;
  onMoved: () => void;
  onDecided: () => void;
  onRepeat: () => Promise<void>;
}

function Timeline({ id, run }: Pick<Turn, 'id' | 'run'>): JSX.Element {
  const attempts = attemptsOf(run);
  return (
    <Section title="Timeline" aside={id}>
      {attempts.map(({ steps, period }, index) => (
        <div class="stack close">
          <p class="soft small">
            {facts(
              attempts.length > 1 && `Attempt ${index + 1}`,
              period && formatMoment(period[0]),
              period ? formatElapsed(period[1] - period[0]) : 'No step has begun.',
              index > 0 && 'what had finished was not repeated',
            )}
          </p>
          <StepList steps={steps} period={period} />
        </div>
      ))}
    </Section>
  );
}

function Reports({ id, run }: { id: string; run: RunProgress }): JSX.Element {
  const { perform, isBusy, problem } = useAction();
  const formats = Object.entries(REPORTS).filter(
    ([format]) => format !== 'sarif' || isPanelOutput(run.result?.output),
  );
  return (
    <div class="row" role="group" aria-label="Download the report">
      {formats.map(([format, label]) => (
        <Button isBusy={isBusy} onClick={() => perform(() => downloadReport(id, format))}>
          {label}
        </Button>
      ))}
      <ProblemNote problem={problem} />
    </div>
  );
}

export function TurnView({
  turn,
  agent,
  isLast,
  startsOpen,
  onMoved,
  onDecided,
  onRepeat,
}: TurnProps): JSX.Element {
  const { history, can_change: canChange } = useServer();
  const { id, input, run, lost } = turn;
  const { panel, answer, result } = run;
  const [open, setOpen] = useState(startsOpen ? 'Timeline' : undefined);
  const { perform, isBusy, problem } = useAction();
  const [approval] = run.approvals;
  const status = statusOf(run);
  const isLost = lost !== undefined && isLive(run);
  const routers = canChange && history && !isLive(run) ? routersIn(run, agent?.tree) : [];
  const toggle = (name: string): JSX.Element => (
    <Button look="quiet" isOpen={open === name} onClick={() => setOpen(open === name ? undefined : name)}>
      {name}
    </Button>
  );
  const action = (name: string, act: (id: string) => Promise<unknown>): JSX.Element => (
    <Button isBusy={isBusy} onClick={() => perform(() => act(id).then(onMoved))}>
      {name}
    </Button>
  );

  return (
    <article class="stack turn">
      <RunInput {...input} />
      {open !== 'Timeline' && <StepList steps={notableSteps(run)} />}
      {panel && <Members panel={panel} />}
      {/* While it is busy, a screen reader waits for the whole answer instead of reading each piece. */}
      <div class="stack answer" aria-live={panel ? 'off' : 'polite'} aria-busy={isLive(run)}>
        {status !== 'completed' && answer && <Markdown text={answer} />}
        {result && <Outcome result={result} />}
      </div>
      {approval && (
        <ApprovalCard key={approval.approval_id} runId={id} approval={approval} onDecided={onDecided} />
      )}
      <ProblemNote problem={lost ?? problem} agent={agent?.name} onRetry={lost && onMoved} />
      <div class="row soft small">
        <StatusMark status={isLost ? 'warning' : MARKS[status]} />
        <span role="status">
          {isLost ? 'Lost' : facts(describeRun(run), result && formatTokens(result.usage))}
        </span>
        {history && isLast && !isLive(run) && status !== 'completed' && action('Resume', api.resume)}
        {isLive(run) && !(agent && isLast) && action('Stop', api.cancel)}
        <div class="row">
          {toggle('Timeline')}
          {result && toggle('Report')}
          {routers.length > 0 && toggle('Wrong route?')}
        </div>
      </div>
      {open === 'Timeline' && <Timeline id={id} run={run} />}
      {open === 'Report' && <Reports id={id} run={run} />}
      {open === 'Wrong route?' &&
        routers.map((router) => (
          <Correction
            key={router.name}
            runId={id}
            router={router}
            onRepeat={input.files.length > 0 ? undefined : onRepeat}
          />
        ))}
    </article>
  );
}
