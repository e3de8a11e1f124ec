// The alert, as someone typed it or a pager sent it. Its service is looked up last, when the data has named them all.
import { alertNoticeIn } from '../../../core/alert-notice.ts';
import { clip, oneLine } from '../../../core/text.ts';
import { maxBy } from '../collections.ts';
import type { Alert } from '../store/alert.ts';
import type { ServiceNames } from '../store/services.ts';
import type { Telemetry } from '../store/telemetry.ts';
import { formatTime, spaced, withoutRole, wordsOf } from '../words.ts';
import { fieldsOf } from './fields.ts';
import { Clock } from './time.ts';

const MAX_LENGTH = 2000;
const MAX_TITLE_LENGTH = 120;
const MAX_NAME_WORDS = 24;
/** `Alert:`, `[FIRING:2]`, `Paged for`. */
const LEAD = /^\W*(?:firing(?::\d+)?\W+|(?:alert|alarm|incident|page)(?: ?#?\d+)?\s*[:\]–—-]\s*|paged for )/i;
const DATE = /\b(?:\d{4}[-/]\d\d?[-/]\d\d?[T ]\d.{3,30}|\d\d?[-/ ][a-z]{3,9}[-/ ]\d{4}[: ]\d.{3,20})/i;
const LENGTH = String.raw`(\d{1,3}|an?) ?(m|mins?|minutes?|h|hours?|d|days?)\b`;
const AGO = new RegExp(String.raw`\b${LENGTH} ago|\b(?:for|last|past) ${LENGTH}`, 'i');
const SINCE = /\b(?:since|at|from|around) (\d\d?:\d\d.{0,12})/i;
const DAY = 86_400_000;
/** A job of this kind reports on other services, so the alert's words say more than it does. */
const EXPORTER = /exporter|blackbox|probe|kube|cadvisor|prometheus|collector/i;
/** `CET` or `PST`, of which many stand for several zones. */
const NAMED_ZONE = /\d:\d\d ?(?:[AaPp][Mm] )?(?!GMT)([A-Z]{2,3}T)\b/;
const MINUTES_IN: Record<string, number> = { m: 1, h: 60, d: 1440 };

/** The first that matches counts: "slow disk" is about latency, and "failing requests" about errors. */
const SYMPTOMS: [NonNullable<Alert['symptom']>, RegExp][] = [
  ['latency', /\b(latenc(y|ies)|slow\w*|sluggish|duration|response times?|p ?\d\d|apdex|too long)\b/],
  [
    'availability',
    /\b((un)?availab\w+|down|outage|unreachable|uptime|success rate|not (responding|ready)|crash\w*)\b/,
  ],
  ['errors', /\b(error\w*|fail\w*|faults?|exceptions?|5 ?xx|50\ds?|time ?outs?|tim(ed|ing) out)\b/],
  ['saturation', /\b(cpu|memory|oom\w*|disk|saturat\w+|throttl\w+|exhausted|backlog|lag|queue)\b/],
  ['traffic', /\b(traffic|throughput|requests?|rps|qps|load)\b/],
];

export interface StatedAlert {
  title: string;
  /** Where to look for the service and the symptom, surest first. */
  texts: string[];
  startedAt?: number;
}

export function startsLikeAlert(text: string): boolean {
  return LEAD.test(text.slice(0, MAX_LENGTH));
}

/** "Alert: latency of checkout" and "why is checkout so slow?" state one. "What went wrong?" does not. */
export function alertInWords(prompt: string): StatedAlert | undefined {
  const text = oneLine(prompt.slice(0, MAX_LENGTH));
  if (!startsLikeAlert(text) && !symptomIn(text)) return undefined;
  const title = text.replace(LEAD, '');
  return { title, texts: [title], startedAt: new Clock().leading(DATE.exec(text)?.[0] ?? '')?.time };
}

/** "Since 14:05" and "for 20 minutes" mean something only when the data is fetched now. */
export function recentTimeIn(prompt: string, now: number): number | undefined {
  const text = prompt.slice(0, MAX_LENGTH);
  const dated = new Clock().leading(DATE.exec(text)?.[0] ?? '')?.time;
  if (dated !== undefined) return dated;
  const [, count, unit = ''] = AGO.exec(text)?.filter(Boolean) ?? [];
  if (count) return now - (Number(count) || 1) * (MINUTES_IN[unit.charAt(0).toLowerCase()] ?? 1) * 60_000;
  const day = /\b\d{4}-\d\d-\d\d\b/.exec(text)?.[0];
  const implied = new Date(/\byesterday\b/i.test(text) ? now - DAY : now).toISOString().slice(0, 10);
  const time = new Clock().leading(
    `${day ?? implied} ${SINCE.exec(text)?.[1] ?? (day ? '00:00' : 'never')}`,
  )?.time;
  return time !== undefined && time > now ? time - DAY : time;
}

export function noteOnZone(prompt: string): string | undefined {
  const zone = NAMED_ZONE.exec(prompt.slice(0, MAX_LENGTH))?.[1];
  return zone && `"${zone}" was passed over, and the time read as UTC. Write an offset, as in 09:30 +01:00.`;
}

/** Of a group, the alert that has been firing longest. */
export function alertInPayload(payload: unknown): StatedAlert | undefined {
  const alerts = alertNoticeIn(payload)?.alerts.map((alert) => {
    // Go writes a time that is not set as the year 1.
    const startedAt = alert.startsAt.startsWith('0001') ? undefined : new Clock().read(alert.startsAt);
    return { ...alert, startedAt };
  });
  const firing = alerts?.filter(({ isFiring }) => isFiring) ?? [];
  const first = maxBy(
    firing.length > 0 ? firing : (alerts ?? []),
    ({ startedAt }) => -(startedAt ?? Infinity),
  );
  if (!first) return undefined;
  const { name, summary, description, labels, startedAt } = first;
  const { service, instance, source } = fieldsOf(labels);
  const [job, exporter] = EXPORTER.test(source ?? '') ? [undefined, source] : [source];
  const texts = [service, instance, name, job, summary, description, exporter].flatMap(
    (text) => text?.slice(0, MAX_LENGTH) || [],
  );
  return { title: [name, summary].filter(Boolean).join(': '), texts, startedAt };
}

/** Puts the alert in the telemetry, with its service as the data spells it. */
export function settleAlert({ title, texts, startedAt }: StatedAlert, telemetry: Telemetry): void {
  const { services, notes } = telemetry;
  const candidates = texts.map((text) => servicesIn(text, services)).find((found) => found.length > 0) ?? [];
  const service = candidates.length === 1 ? candidates[0] : undefined;
  // A service may be called `error-pages`.
  const rest = texts.map((text) => spaced(text).replace(spaced(service ?? ''), ' '));
  const symptom = rest.map(symptomIn).find(Boolean) ?? rest.map(symptomWithin).find(Boolean);
  const said = clip(oneLine(title), MAX_TITLE_LENGTH);
  telemetry.alert = {
    title: service && symptom ? `${symptom} of ${service}` : said,
    service,
    symptom,
    startedAt,
  };
  if (candidates.length > 1)
    notes.add(`The alert could be about ${candidates.slice(0, 5).join(' or ')}. Write the whole name.`);
  else if (service)
    notes.add(
      `The alert is read as ${symptom ?? 'trouble'} of ${service}${startedAt === undefined ? '' : `, since ${formatTime(startedAt)}`}.${symptom ? '' : ' It names no symptom, so latency and errors both count.'}`,
    );
  else if (services.all().length > 1)
    notes.add(`The alert "${said}" names none of the services in the data.`);
}

function symptomIn(text: string): Alert['symptom'] {
  const words = spaced(text);
  return SYMPTOMS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** For a name whose words are run together, such as `HIGHLATENCY`. */
function symptomWithin(text: string): Alert['symptom'] {
  return symptomIn(/latency|duration|availab\w+|error|failure|memory/.exec(text)?.[0] ?? '');
}

/** The first service that a text names in full, however its words are joined; else those whose names it begins. */
function servicesIn(text: string, services: ServiceNames): string[] {
  const words = wordsOf(text);
  const phrases = words.flatMap((_, start) =>
    Array.from({ length: Math.min(MAX_NAME_WORDS, words.length - start) }, (__, more) =>
      words.slice(start, start + more + 1).join(''),
    ).reverse(),
  );
  const matching = (spellings: (service: string) => string[]): string[] | undefined => {
    const owners = new Map<string, string[]>();
    for (const service of services.all())
      for (const spelling of new Set(spellings(service)))
        owners.set(spelling, [...(owners.get(spelling) ?? []), service]);
    return phrases.map((phrase) => owners.get(phrase)).find(Boolean);
  };
  const joined = (name: string): string => wordsOf(name).join('');
  return (
    matching((service) => [joined(service)]) ??
    // `checkout` for `checkout-service`, `shop/checkout` or `checkout.prod`.
    matching((service) =>
      [service, service.replace(/^.*\//, ''), service.replace(/[_.:@].*/, '')].map((name) =>
        withoutRole(joined(name)),
      ),
    ) ??
    []
  );
}
