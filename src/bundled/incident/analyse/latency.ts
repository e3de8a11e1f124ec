import { getOrAdd, maxBy, sumOf } from '../collections.ts';
import type { Span } from '../store/spans.ts';
import { formatDuration } from '../words.ts';
import type { Evidence } from './evidence.ts';
import { seriesFigure } from './figures.ts';
import { endOf, type Request, type SpanNode } from './requests.ts';
import { certainty, median, quantile, ratioOf, saturate, spread } from './statistics.ts';

const MIN_NORMAL_SAMPLES = 3;
const MAX_SIBLINGS = 50;
const BARELY_FELT_MS = 3;
/** What a slowdown is worth when its normal times are those of other links. */
const BORROWED = 0.75;
/** Under this strength, a link counts as healthy when the blame for slow links is placed. */
const SLOW_LINK = 0.1;

interface Sample {
  span: Span;
  time: number;
  request: Request;
}

/** Time that a service spent by itself in one operation, or that passed on the way to and from one callee. */
interface Timing {
  service: string;
  operation?: string;
  callee?: string;
  samples: Sample[];
}

interface Slowdown extends Timing {
  strength: number;
  before: number;
  after: number;
  slow: Sample[];
  during: number;
}

/**
 * Finds where time is lost. A span's whole duration rises in every caller of a slow service, but its own time,
 * which leaves out its children, rises only where the delay is.
 */
export function latencyEvidence(requests: Request[], start: number | undefined): Evidence[] {
  const normalRoots = requests.flatMap(({ period, visits }) =>
    period === 'normal' ? (visits[0]?.entry.duration ?? []) : [],
  );
  const usualRequest = median(normalRoots);
  const timings = timingsOf(requests);
  const onLinks = timings.flatMap((timing) => (timing.callee === undefined ? [] : normalTimes(timing)));
  const slowdowns = timings.flatMap((timing) => {
    const normal = normalTimes(timing);
    // Links are much alike, so one that was hardly used before can be held against the others.
    const isBorrowed =
      normal.length < MIN_NORMAL_SAMPLES &&
      timing.callee !== undefined &&
      timing.samples.every(({ span }) => !span.peer);
    const slowdown = measure(timing, isBorrowed ? onLinks : normal, usualRequest);
    return slowdown ? { ...slowdown, strength: slowdown.strength * (isBorrowed ? BORROWED : 1) } : [];
  });
  const links = slowdowns.filter(({ callee }) => callee !== undefined);

  return slowdowns
    .filter(({ strength }) => strength > 0)
    .flatMap((slowdown) => {
      const { service, operation, callee, before, after, slow, during, samples } = slowdown;
      const example = slow[slow.length >> 1]?.span;
      if (!example) return [];
      const what =
        callee === undefined
          ? `Own time in ${operation}`
          : `Time on the way between ${service} and ${callee}`;
      const shown = samples
        .filter(({ request }) => !request.isBaseline)
        .map(({ span, time }): [number, number] => [span.start, time]);
      return {
        kind: 'trace',
        subject: callee === undefined ? service : endToBlame(slowdown, callee, links),
        label: callee === undefined ? `${operation} is slow by itself` : 'calls are delayed on the way',
        text: `${what} rose from ${formatDuration(before)} to ${formatDuration(after)}, in ${slow.length} of ${during} calls.`,
        origin: { file: example.file, line: example.line },
        strength: slowdown.strength,
        figure: seriesFigure(`${what} (ms)`, shown, start),
      };
    });
}

function timingsOf(requests: Request[]): Timing[] {
  const timings = new Map<string, Timing>();
  for (const request of requests) {
    for (const { nodes } of request.visits) {
      for (const node of nodes) {
        const { service, operation } = node.span;
        const callee = calleeOf(node);
        const key = callee === undefined ? `${service}\n${operation}` : `${service}\n\n${callee}`;
        const timing = getOrAdd(timings, key, () => ({
          service,
          samples: [],
          ...(callee === undefined ? { operation } : { callee }),
        }));
        timing.samples.push({
          span: node.span,
          time: ownTime(
            node.span,
            callee === undefined && node.children.length === 0 ? awaitedBy(node) : node.children,
          ),
          request,
        });
      }
    }
  }
  return [...timings.values()];
}

/** The service that a span does nothing but call. */
function calleeOf({ span, children }: SpanNode): string | undefined {
  const callee =
    children.length === 0 ? span.peer : children.length === 1 ? children[0]?.span.service : undefined;
  return callee === span.service ? undefined : callee;
}

/** Asynchronous code often records a call beside the span that waits for it, instead of under it. */
function awaitedBy({ span, parent }: SpanNode): SpanNode[] {
  const siblings = parent && parent.children.length <= MAX_SIBLINGS ? parent.children : [];
  return siblings.filter(
    (sibling) =>
      sibling.children.length > 0 && sibling.span.start >= span.start && sibling.span.start < endOf(span),
  );
}

/** A span's time outside its children. Children may overlap, and another machine's clock may be off. */
function ownTime(span: Span, children: SpanNode[]): number {
  let [covered, reached] = [0, -Infinity];
  for (const child of children) {
    covered += Math.max(0, endOf(child.span) - Math.max(reached, child.span.start));
    reached = Math.max(reached, endOf(child.span));
  }
  return Math.max(0, span.duration - covered);
}

function normalTimes({ samples }: Timing): number[] {
  return samples.filter(({ request }) => request.period === 'normal').map(({ time }) => time);
}

function measure(timing: Timing, normal: number[], usualRequest: number): Slowdown | undefined {
  const during = timing.samples.filter(({ request }) => request.period === 'incident');
  if (normal.length < MIN_NORMAL_SAMPLES || during.length === 0) return undefined;

  const before = median(normal);
  const limit = Math.max(2 * before, before + 4 * spread(normal), quantile(normal, 0.9));
  const slow = during.filter(({ time }) => time > limit).sort((a, b) => a.time - b.time);
  const after = median(slow.map(({ time }) => time));
  const now = { hits: slow.length, of: during.length };
  const usually = { hits: normal.filter((time) => time > limit).length, of: normal.length };
  // Counting slow calls ignores how slow they are, and a few that are far beyond all normal ones are proof too.
  const beyond =
    saturate(Math.log2(after / Math.max(limit, quantile(normal, 0.99))), 3) * saturate(slow.length - 1, 1);
  const sure = 1 - (1 - certainty(usually, now)) * (1 - beyond * ratioOf(now));
  const felt = saturate(after - before, Math.max(usualRequest / 8, BARELY_FELT_MS));
  const strength = sure * felt * saturate(Math.log2(after / before), 0.5) * (0.5 + 0.5 * ratioOf(now));
  return { ...timing, strength: strength || 0, before, after, slow, during: during.length };
}

/**
 * A slow link has two ends. A fault at one end slows its other links too, so the blame goes to the end with
 * more slow links and fewer healthy ones, and to the callee when that does not decide it.
 */
function endToBlame(link: Slowdown, callee: string, links: Slowdown[]): string {
  const delayOf = ({ before, after }: Slowdown): number => after - before;
  const isSlow = (other: Slowdown): boolean =>
    other.strength >= Math.min(SLOW_LINK, link.strength) && delayOf(other) >= delayOf(link) / 4;
  const support = (service: string, side: 'service' | 'callee'): number =>
    sumOf(
      links.filter((other) => other.service === service || other.callee === service),
      // A delay may act in one direction only, so healthy links in the other prove nothing.
      (other) => (isSlow(other) ? 1 : other[side] === service ? -1 : 0),
    );
  const ends = [
    { service: callee, support: Math.max(support(callee, 'callee'), 0) },
    { service: link.service, support: support(link.service, 'service') },
  ];
  return maxBy(ends, (end) => end.support)?.service ?? callee;
}
