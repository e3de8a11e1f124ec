// A workflow records and resumes as a local run does, with its journal in place of the history's database.
import type { Entry } from '../../../replay/entries.ts';
import type { RunEvent } from '../../../core/events.ts';
import type { Host } from '../../../core/host.ts';
import { agentOf, type Plan } from '../../../core/plan.ts';
import { DEFAULT_LIMITS } from '../../../engine/budget.ts';
import { withFreshAllowance } from '../../../replay/allowance.ts';
import { readPast } from '../../../replay/past.ts';
import { createIdentify } from '../../../identity/calls.ts';
import { createResumption, type Doubt } from '../../../replay/recall.ts';
import { createRecorder } from '../../../replay/recorder.ts';
import type { Job } from '../protocol.ts';
import type { Approvals } from './approvals.ts';
import type { WorkflowJournal } from './journal.ts';

export interface Memory {
  plan: Plan;
  emit: (event: RunEvent) => void;
  wrap: (host: Host) => Host;
}

/** Two lanes of FNV-1a, since the sandbox has no `crypto`. It only has to notice that a call has changed. */
function digest(text: string): string {
  let [one, other] = [0x811c9dc5, text.length];
  for (let at = 0; at < text.length; at++) {
    one = Math.imul(one ^ text.charCodeAt(at), 0x01000193);
    other = Math.imul(other ^ (one >>> 13), 0x01000193);
  }
  return `${(one >>> 0).toString(36)}.${(other >>> 0).toString(36)}`;
}

function keyOfEvent(event: RunEvent): string {
  return `${event.type} ${event.span} ${event.type === 'warning' ? event.message : ''}`;
}

function toldSinceLastFailure(entries: Entry[]): Set<string> {
  const attempt = entries.slice(entries.findLastIndex((entry) => 'resumed' in entry) + 1);
  return new Set(attempt.flatMap((entry) => ('event' in entry ? keyOfEvent(entry.event) : [])));
}

export function openMemory(
  { plan, earlier, carried }: Job,
  journal: WorkflowJournal,
  approvals: Approvals,
): Memory {
  // The workers have taken their keys out of every answer already.
  const identify = createIdentify(JSON.stringify, digest);
  const recorder = createRecorder(journal, identify);
  if (!earlier) return { plan, emit: recorder.onEvent, wrap: recorder.wrap };

  const entries = journal.entries();
  const past = readPast(entries, 'resume');
  // A run that continues as new was not interrupted: it says nothing twice, and doubts no call that has ended.
  const told = toldSinceLastFailure(carried ? entries : []);
  if (carried) past.effects = past.effects.filter(({ span }) => !past.answers.has(`callTool ${span}`));
  else journal.add({ at: Date.now(), resumed: true });

  const doubt: Doubt = async (span, { agent, tool, args }) =>
    (await approvals.ask({ span, agent: agentOf(plan, agent).name, tool, args, inDoubt: true }))
      ? 'repeat'
      : 'skip';
  const resumption = createResumption(past, identify, doubt);
  return {
    plan: withFreshAllowance(plan, entries, past, DEFAULT_LIMITS),
    emit(event) {
      if (!resumption.isOld(event) && !told.has(keyOfEvent(event))) recorder.onEvent(event);
    },
    wrap: (host) => resumption.wrap(host, recorder.wrap),
  };
}
