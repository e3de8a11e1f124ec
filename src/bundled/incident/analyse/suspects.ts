import { maxBy } from '../collections.ts';
import { accountsFor, type Complaint, type Patient } from './accounting.ts';
import { passagesOn } from './passages.ts';
import type { CallGraph } from './requests.ts';

/** Each is compared with each, so only those that fit the alert best are. */
const MAX_SUSPECTS = 60;
/** When the map knows the service's callers, and none leads to the alert. */
const AGAINST_THE_MAP = 0.3;

export interface Suspect extends Complaint {
  /** From 0 to 1: how well it explains the alert. */
  link: number;
  /** From 0 to 1: how well it does that with nothing further down to explain it in turn. */
  blame: number;
  /** The suspect further down that best explains it, and how well, from 0 to 1. */
  explained?: { by: Suspect; share: number };
}

/**
 * Ranks the services by whether their change explains the alert, and is not itself explained by a service that
 * they depend on. The alerted service is among them, and is to blame when nothing below it is.
 */
export function rankSuspects(alert: Complaint, patients: Map<string, Patient>, graph: CallGraph): Suspect[] {
  const passage = passagesOn(graph, patients, alert.patient.service);
  const alerted: Suspect = { ...alert, link: 1, blame: 0 };
  const others = [...patients.values()]
    .filter((patient) => patient !== alert.patient)
    .flatMap(complaintsOf)
    .map((complaint): Suspect => {
      const way = Math.max(passage(complaint, alert), AGAINST_THE_MAP);
      return { ...complaint, link: way * accountsFor(complaint, alert), blame: 0 };
    })
    .sort((a, b) => b.link - a.link)
    .slice(0, MAX_SUSPECTS);
  const explains = (cause: Suspect, effect: Suspect): number =>
    cause.patient === effect.patient ? 0 : passage(cause, effect) * accountsFor(cause, effect);

  // What explains a service that explains the alert does so too, even if the symptom changes on the way.
  const open = new Set(others);
  const best = (): Suspect | undefined => maxBy(open, ({ link }) => link);
  for (let next = best(); next; next = best()) {
    open.delete(next);
    for (const other of open) other.link = Math.max(other.link, next.link * explains(other, next));
  }

  const suspects = [alerted, ...others];
  for (const suspect of suspects) {
    const worth = (cause: Suspect): number => (suspect === alerted ? cause.link : explains(cause, suspect));
    const cause = maxBy(others, worth);
    suspect.explained = cause && { by: cause, share: worth(cause) };
    suspect.blame =
      ownShareOf(suspect) * (suspect === alerted ? (alert.movement?.clarity ?? 0) : suspect.link);
  }
  return suspects.sort((a, b) => b.blame - a.blame);
}

/** The suspect at the end of a chain of victims. */
export function rootOf(suspect: Suspect): Suspect {
  const chain = new Set([suspect]);
  for (const victim of chain)
    if (victim.explained && victim.explained.share > ownShareOf(victim)) chain.add(victim.explained.by);
  return [...chain].at(-1) ?? suspect;
}

/** Squared, because faults travel up far more often than two services go wrong together by chance. */
function ownShareOf({ explained }: Suspect): number {
  return (1 - (explained?.share ?? 0)) ** 2;
}

function complaintsOf(patient: Patient): Complaint[] {
  return (['latency', 'errors'] as const).flatMap((symptom) => {
    const movement = patient[symptom];
    return movement && movement.clarity > 0 ? { patient, symptom, movement, excess: movement.excess } : [];
  });
}
