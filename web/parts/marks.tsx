import type { ComponentChildren, JSX } from 'preact';
import type { Status } from '../state/steps.ts';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5';
const SHAPES: Record<Status, string> = {
  waiting: RING,
  running: 'M8 1.75a6.25 6.25 0 1 1-6.25 6.25',
  done: `${RING}M5.3 8.2l1.9 1.9l3.5-3.9`,
  failed: `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  warning: `${RING}M8 4.9v3.5M8 11v.1`,
  stopped: `${RING}M5.5 8h5`,
};

/** Each status has a shape and a name as well as a colour. */
export function StatusMark({ status, label = status }: { status: Status; label?: string }): JSX.Element {
  return (
    <svg class={`mark ${status}`} viewBox="0 0 16 16" role="img" aria-label={label}>
      <path d={SHAPES[status]} />
    </svg>
  );
}

export type Tone = 'plain' | 'good' | 'caution' | 'bad';

/** For a link: how many things there need a person. */
export function Count({ of }: { of: number | undefined }): JSX.Element | null {
  return of ? <span class="count">{` ${of}`}</span> : null;
}

export function Badge({
  tone = 'plain',
  children,
}: {
  tone?: Tone;
  children: ComponentChildren;
}): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}
