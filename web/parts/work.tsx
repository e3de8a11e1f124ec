import type { JSX } from 'preact';
import type { Work } from '../state/work.ts';
import type { Worker } from '../hooks/use-work.ts';
import { Button } from './controls.tsx';
import { StatusMark } from './marks.tsx';
import { Caution, ProblemNote } from './states.tsx';

/** What slow work has to say beside its result. */
export function Remarks({ work: { download, warnings } }: { work: Work<unknown> }): JSX.Element {
  return (
    <>
      {download && (
        <label class="row soft small">
          <progress max={100} value={download.percent} />
          {download.label}
        </label>
      )}
      {warnings.map((warning) => (
        <Caution text={warning} />
      ))}
    </>
  );
}

interface WorkingProps {
  worker: Worker<object>;
  /** Shown until the work tells of a step. */
  doing: string;
  agent?: string;
}

export function Working({ worker: { work, isBusy, stop }, doing, agent }: WorkingProps): JSX.Element | null {
  if (!work) return null;
  return (
    <>
      {isBusy && (
        <p class="row soft small">
          <StatusMark status="running" />
          <span role="status">{work.steps.at(-1) ?? doing}</span>
          <Button look="quiet" onClick={stop}>
            Stop
          </Button>
        </p>
      )}
      <Remarks work={work} />
      {work.problem?.code !== 'cancelled' && <ProblemNote problem={work.problem} agent={agent} />}
    </>
  );
}
