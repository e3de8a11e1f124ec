import { groupBy, maxBy } from '../collections.ts';
import { listOf } from '../words.ts';
import { CONFIDENT, MIN_CONFIDENCE, MIN_TO_AGREE, type Evidence } from './evidence.ts';

/** A suspect with this share of the best one's strength is as good as it. */
export const RIVAL = 0.9;
/** What the panel adds for each further kind of evidence that agrees. */
const AGREEMENT = 0.1;
const MAX_NAMED = 3;

/** More traffic is the explanation as far as no fault is. */
export function weighLoad(load: Evidence, faults: Evidence[]): Evidence {
  const best = maxBy(faults, ({ strength }) => strength)?.strength ?? 0;
  return {
    ...load,
    strength: load.strength * (1 - best),
    reading:
      best < CONFIDENT
        ? 'This looks like a change in load: no fault stands out from what this much traffic would do.'
        : 'The load rose with the alert, but does not account for it.',
  };
}

/** A note for the user when the evidence does not single out a cause. With no symptom, there may be none to find. */
export function doubtAbout(evidence: Evidence[], hasSymptom: boolean): string | undefined {
  const bySubject = groupBy(
    evidence.filter(({ causedBy, strength }) => !causedBy && strength >= MIN_CONFIDENCE),
    ({ subject }) => subject,
  );
  const ranked = [...bySubject]
    .map(([subject, own]) => ({ subject, strength: jointStrength(own) }))
    .sort((a, b) => b.strength - a.strength);
  const [best] = ranked;
  const lead = 'The evidence does not single out a cause';
  if (!best) return hasSymptom ? `${lead}: nothing in the data explains the alert.` : undefined;
  const rivals = ranked
    .filter(({ strength }) => strength >= RIVAL * best.strength)
    .map(({ subject }) => subject);
  if (rivals.length > 1) return `${lead}: it points about equally to ${listOf(rivals, MAX_NAMED)}.`;
  return best.strength < CONFIDENT ? `${lead}: it points to ${best.subject}, but only weakly.` : undefined;
}

function jointStrength(own: Evidence[]): number {
  const kinds = new Set(own.filter(({ strength }) => strength >= MIN_TO_AGREE).map(({ kind }) => kind));
  return (maxBy(own, ({ strength }) => strength)?.strength ?? 0) + AGREEMENT * Math.max(0, kinds.size - 1);
}
