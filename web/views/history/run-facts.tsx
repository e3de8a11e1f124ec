import type { JSX } from 'preact';
import type { RunListing, RunStatus } from '../../../src/server/api-types.ts';
import { Badge, type Tone } from '../../parts/marks.tsx';
import { facts, formatElapsed, formatTokens } from '../../state/format.ts';

const TONES: Record<RunStatus, Tone> = {
  queued: 'plain',
  running: 'plain',
  completed: 'good',
  failed: 'bad',
  cancelled: 'plain',
  interrupted: 'caution',
};

export function StatusBadge({ status }: { status: RunStatus }): JSX.Element {
  return <Badge tone={TONES[status]}>{status}</Badge>;
}

export function timeAndTokensOf({ started_at, ended_at, usage }: RunListing): string {
  const elapsed = ended_at && formatElapsed(Date.parse(ended_at) - Date.parse(started_at));
  return facts(elapsed, usage && formatTokens(usage));
}
