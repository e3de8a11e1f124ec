import type { Figure } from '../../../core/findings.ts';
import { plural } from '../../../core/text.ts';
import { groupBy, sumOf } from '../collections.ts';
import type { Level, LogStore, Template } from '../store/logs.ts';
import type { Evidence } from './evidence.ts';
import { seriesFigure } from './figures.ts';
import type { Split } from './periods.ts';
import { certainty, ratioOf, saturate, type Rate } from './statistics.ts';
import { countIn, sampleIn } from './templates.ts';
import { topicsOf } from './topics.ts';

const FIGURE_BINS = 24;
const WEIGHTS: Record<Level, number> = { info: 0.3, warning: 0.65, error: 0.9, fatal: 1 };
/** What a count is still worth when the traces have judged the same line request by request. */
const ALREADY_JUDGED = 0.25;
/** One crash matters however rare it is. */
const CRASH = 0.65;

export const PROBLEMS: Record<Level, string> = {
  info: 'line',
  warning: 'warning',
  error: 'error',
  fatal: 'fatal error',
};

interface Counted {
  template: Template;
  normal: number;
  now: number;
}

type Finding = Pick<Evidence, 'label' | 'text' | 'strength'> & { isGone?: boolean };

/** Templates that are new, surging or gone. With no normal time to compare with, the problems that fill a log. */
export function logEvidence(logs: LogStore, split: Split, judged: Set<Template>): Evidence[] {
  const counted = logs.templates().map((template) => ({
    template,
    normal: countIn(template, split, 'normal'),
    now: countIn(template, split, 'incident'),
  }));
  const everything = totalOf(counted);
  return [...groupBy(counted, ({ template }) => template.service).values()].flatMap((siblings) => {
    const own = totalOf(siblings);
    const problems = sumOf(siblings, ({ template, now }) => (template.level === 'info' ? 0 : now));
    return siblings.flatMap((one) => {
      const found = split.hasNormal
        ? (risen(one, own, everything) ?? gone(one, siblings, own, everything))
        : frequent(one, { hits: problems, of: own.now });
      const sample = found && sampleIn(one.template, split, found.isGone ? 'normal' : 'incident');
      if (!found || !sample) return [];
      return {
        kind: 'log',
        subject: one.template.service,
        label: found.label,
        quotes: true,
        errors: one.template.level === 'info' ? undefined : sample.text,
        text: found.text,
        excerpt: sample.text,
        origin: sample.origin,
        strength: found.strength * (judged.has(one.template) ? ALREADY_JUDGED : 1),
        topic: found.isGone ? undefined : topicsOf(sample.text)[0],
        mayBeInherited: true,
        figure: found.strength > 0.1 ? logFigure(one.template, logs, split) : undefined,
      };
    });
  });
}

interface Total {
  normal: number;
  now: number;
}

function totalOf(counted: Counted[]): Total {
  return { normal: sumOf(counted, ({ normal }) => normal), now: sumOf(counted, ({ now }) => now) };
}

function risen({ template, normal, now }: Counted, own: Total, everything: Total): Finding | undefined {
  // A service that logs little but its errors has to be measured against the whole log.
  const total = own.normal >= 20 && own.normal > 2 * normal ? own : everything;
  const [before, after] = [
    { hits: normal, of: total.normal },
    { hits: now, of: total.now },
  ];
  const growth = ratioOf(after) / ratioOf(before);
  if (now === 0 || !(growth >= 2)) return undefined;
  const { level } = template;
  const counted =
    WEIGHTS[level] *
    certainty(before, after) *
    (1 - 1 / growth) *
    (0.6 + 0.4 * saturate(ratioOf(after), 0.01));
  // A short log cannot prove much by counting, but an error that it never had before is still worth a look.
  const novel =
    normal > 0 || level === 'info'
      ? 0
      : level === 'fatal'
        ? CRASH
        : WEIGHTS[level] * 0.7 * saturate(now, 2) * saturate(ratioOf(after), 0.03);
  return {
    label: `${normal === 0 ? 'new' : 'surging'} ${PROBLEMS[level]}`,
    text: `Logged ${plural(now, 'time')} in ${plural(total.now, 'line')}, against ${normal} in ${total.normal.toLocaleString('en')} normally`,
    strength: Math.max(counted, novel),
  };
}

function gone(
  { template, normal, now }: Counted,
  siblings: Counted[],
  own: Total,
  everything: Total,
): Finding | undefined {
  if (template.level !== 'info' || normal < 5 || now * everything.normal * 5 > normal * everything.now)
    return undefined;
  // A line that came as often as this one is likely a step of the same work. If that goes on, the work is cut short.
  const partner = siblings.find(
    (other) =>
      other.template !== template &&
      Math.abs(other.normal - normal) <= normal / 50 &&
      other.now >= 5 * Math.max(1, now),
  );
  const isSilent = own.now === 0;
  const total = partner
    ? { normal: partner.normal + normal, now: partner.now + now }
    : isSilent
      ? everything
      : own;
  const sure = certainty({ hits: now, of: total.now }, { hits: normal, of: total.normal });
  return {
    isGone: true,
    label: isSilent ? 'silent since' : 'stopped logging',
    text: `Logged ${plural(now, 'time')} in ${plural(total.now, 'line')}, against ${normal} in ${total.normal.toLocaleString('en')} normally`,
    strength: sure * (partner && isSteady(template) ? 0.65 : 0.35),
  };
}

/** Lines of a start-up or a batch job stop too, but they come in a burst. */
function isSteady({ timeline, inBaseline }: Template): boolean {
  return inBaseline > 0 || timeline.buckets().length >= 10;
}

function frequent({ template, now }: Counted, problems: Rate): Finding | undefined {
  const { level } = template;
  if (level === 'info' || now === 0) return undefined;
  const strength =
    WEIGHTS[level] *
    saturate(ratioOf(problems), 0.12) *
    (0.7 + 0.3 * saturate(now - 1, 2)) *
    saturate(problems.hits, 0.5);
  return {
    label: PROBLEMS[level],
    text: `Logged ${plural(now, 'time')} in ${plural(problems.of, 'line')}`,
    strength: level === 'fatal' ? Math.max(strength, CRASH) : strength,
  };
}

export function logFigure(
  { timeline, service, level }: Template,
  { range }: LogStore,
  split: Split,
): Figure | undefined {
  const { from, to } = range;
  if (!(to - from >= FIGURE_BINS * 1000)) return undefined;
  const step = (to - from) / FIGURE_BINS;
  const points = timeline
    .binned(from, to, FIGURE_BINS)
    .map((count, bin): [number, number] => [from + (bin + 0.5) * step, (count * 60_000) / step]);
  return seriesFigure(`${service}: this ${PROBLEMS[level]}, times a minute`, points, split.start);
}
