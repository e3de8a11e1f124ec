import type { Finding, Signal } from '../../core/findings.ts';
import { isObject } from '../../core/json.ts';
import { MIN_CONFIDENCE, MIN_TO_AGREE, type EvidenceKind } from './analyse/evidence.ts';
import { groupBy, maxBy } from './collections.ts';

const MAX_FINDINGS = 8;
/** Signals of one kind often show one fault twice, so the second adds little. */
const SECOND_SIGNAL = 0.15;

const READINGS: Record<EvidenceKind, string> = {
  log: 'The logs show it, and no fault in a dependency explains it.',
  metric: 'The metrics show it, and no fault in a dependency explains it.',
  trace: 'The traces show that requests first go wrong here.',
  commit: 'If the trouble began with its deployment, try rolling it back.',
  config: 'Check that this value is meant, and try the earlier one if there was one.',
};

/** A rule-based member: one finding for each service and topic that its kind of signal points to. */
export function findingsFrom(kind: EvidenceKind, signals: unknown): { findings: Finding[] } {
  const all = Array.isArray(signals) ? signals.filter(isSignal) : [];
  const own = all.filter((signal) => signal.kind === kind).sort((a, b) => weightOf(b) - weightOf(a));
  // Each change is a suspect of its own, while symptoms add up.
  const isChange = kind === 'commit' || kind === 'config';
  const groups = groupBy(own, (signal) =>
    isChange ? signal.id : `${signal.subject}\n${detail(signal, 'topic')}`,
  );
  const findings = [...groups.values()].flatMap((group) => toFinding(kind, group, all) ?? []);
  return { findings: findings.sort((a, b) => b.confidence - a.confidence).slice(0, MAX_FINDINGS) };
}

function toFinding(kind: EvidenceKind, group: Signal[], all: Signal[]): Finding | undefined {
  const [best, second] = group;
  if (!best) return undefined;
  const confidence = weightOf(best) + (1 - weightOf(best)) * SECOND_SIGNAL * (second ? weightOf(second) : 0);
  if (confidence < MIN_CONFIDENCE) return undefined;
  const label = detail(best, 'label') ?? best.text;
  const cause = detail(best, 'caused_by');
  const lead = cause || weightOf(best) < MIN_TO_AGREE ? undefined : leadOf(best, all);
  return {
    label: `${best.subject}: ${label}${cause ? `, because of ${cause}` : ''}`,
    description: cause
      ? `This most likely follows from the fault in ${cause}. Look there first.`
      : (detail(best, 'reading') ?? READINGS[kind]),
    confidence: Number(confidence.toFixed(3)),
    severity: confidence >= 0.6 ? 'high' : confidence >= MIN_TO_AGREE ? 'medium' : 'low',
    subject: best.subject,
    signals: [...new Set([...group, ...(lead ? [lead] : [])].map(({ id }) => id))],
  };
}

/** The strongest signal of any kind that tells the same story. Members that cite it are counted as agreeing. */
function leadOf(signal: Signal, all: Signal[]): Signal | undefined {
  const topic = detail(signal, 'topic');
  const fits = (other: Signal): boolean => !topic || (detail(other, 'topic') ?? topic) === topic;
  return maxBy(
    all.filter((other) => other.subject === signal.subject && fits(other)),
    weightOf,
  );
}

function isSignal(value: unknown): value is Signal {
  return isObject(value) && typeof value.id === 'string' && typeof value.text === 'string';
}

function weightOf({ weight = 0 }: Signal): number {
  return weight;
}

function detail({ data }: Signal, key: 'label' | 'topic' | 'caused_by' | 'reading'): string | undefined {
  const value = data?.[key];
  return typeof value === 'string' ? value : undefined;
}
