import type { JSX } from 'preact';
import { clip, oneLine } from '../../src/core/text.ts';
import { formatElapsed } from '../state/format.ts';
import type { Attempt } from '../state/run-progress.ts';
import type { Step } from '../state/steps.ts';
import { StatusMark } from './marks.tsx';

const MAX_SHOWN = 20_000;
const PREVIEW_LENGTH = 90;

type Period = NonNullable<Attempt['period']>;

function Bar({ step, period: [from, to] }: { step: Step; period: Period }): JSX.Element {
  const { startedAt = from, endedAt, status } = step;
  const end = endedAt ?? (status === 'running' ? to : startedAt);
  const share = (milliseconds: number): string => `${(100 * milliseconds) / Math.max(1, to - from)}%`;
  return (
    <>
      <span class="track" aria-hidden="true">
        <span
          class={`${step.kind} ${status}`}
          style={{ left: share(startedAt - from), width: share(end - startedAt) }}
        />
      </span>
      <span class="elapsed">{endedAt !== undefined && formatElapsed(endedAt - startedAt)}</span>
    </>
  );
}

function Row({ step, period }: { step: Step; period?: Period }): JSX.Element {
  const { kind, title, detail, status, depth, input, output } = step;
  const preview = input && !period && clip(oneLine(input.slice(0, MAX_SHOWN)), PREVIEW_LENGTH);
  const line = (
    <>
      <span class="step-name" style={{ '--depth': period ? depth : Math.max(0, depth - 1) }}>
        <StatusMark status={status} />
        <span>
          <span class="soft">{kind}</span> <strong>{title}</strong>{' '}
          <span class="soft">{detail || preview}</span>
        </span>
      </span>
      {period && <Bar step={step} period={period} />}
    </>
  );
  if (!input && !output) return <div class="step">{line}</div>;
  return (
    <details>
      <summary class="step">{line}</summary>
      <dl class="step-body">
        {Object.entries({ Arguments: input, Result: output }).map(
          ([name, text]) =>
            text && (
              <>
                <dt>{name}</dt>
                <dd>
                  <pre tabIndex={0}>{clip(text, MAX_SHOWN)}</pre>
                </dd>
              </>
            ),
        )}
      </dl>
    </details>
  );
}

/** With a period, it is a timeline: each step has a bar and a duration. */
export function StepList({ steps, period }: { steps: Step[]; period?: Period }): JSX.Element | null {
  if (steps.length === 0) return null;
  return (
    <ol class={period ? 'steps timed' : 'steps'} aria-label="Steps">
      {steps.map((step) => (
        <li key={`${step.id} ${step.startedAt}`}>
          <Row step={step} period={period} />
        </li>
      ))}
    </ol>
  );
}
