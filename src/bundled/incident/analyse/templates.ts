import { groupBy, maxBy, sumOf } from '../collections.ts';
import type { LogSample, LogStore, Template } from '../store/logs.ts';
import type { Period, Split } from './periods.ts';

/** With this many different words in one place of otherwise equal lines, that place holds a value. */
const MIN_VARIANTS = 6;
const MIN_FAMILIAR = 3;

export function canonical(template: Template): Template {
  return template.mergedInto ? canonical(template.mergedInto) : template;
}

/** Joins templates that differ only in a value that has no digit to give it away, such as a name. */
export function mergeVariants(logs: LogStore): void {
  const longest = Math.max(0, ...logs.templates().map(({ words }) => words.length));
  for (let place = longest - 1; place >= 1; place--) {
    const groups = groupBy(
      logs.templates().filter(({ words }) => words.length > place),
      ({ service, level, codeLine, words }) =>
        [service, level, codeLine, ...words.with(place, '*')].join('\n'),
    );
    for (const [first, ...others] of groups.values()) {
      if (!first || others.length + 1 < MIN_VARIANTS) continue;
      first.words[place] = '*';
      for (const other of others) merge(other, first);
    }
  }
}

/** A deployment moves statements to other lines of their file, which must not look like one gone and one new. */
export function mergeMoved(logs: LogStore, split: Split): void {
  const located = logs.templates().filter(({ codeLine }) => codeLine);
  located.sort((a, b) => Number(a.codeLine) - Number(b.codeLine));
  for (const group of groupBy(located, ({ service, level, words }) =>
    [service, level, ...words].join('\n'),
  ).values()) {
    const gone = group.filter((template) => countIn(template, split, 'incident') === 0);
    const added = group.filter(
      (template) => countIn(template, split, 'normal') === 0 && !gone.includes(template),
    );
    added.forEach((template, index) => {
      const earlier = gone[index];
      if (earlier) merge(template, earlier);
    });
  }
}

function merge(template: Template, into: Template): void {
  template.mergedInto = into;
  into.inBaseline += template.inBaseline;
  into.untimed += template.untimed;
  for (const [time, count] of template.timeline.buckets()) into.timeline.add(time, count);
  for (const name of ['baseline', 'first', 'firstSinceStart', 'last'] as const) {
    const samples = [into.samples[name], template.samples[name]].filter((sample) => sample !== undefined);
    into.samples[name] = maxBy(samples, ({ time = 0 }) => (name === 'last' ? time : -time));
  }
}

export function countIn(template: Template, split: Split, period: Period): number {
  const timed = sumOf(template.timeline.buckets(), ([time, count]) =>
    split.periodOf(time, false) === period ? count : 0,
  );
  return timed + (period === 'normal' ? template.inBaseline : template.untimed);
}

/** A line to cite, from the given period when one was kept. */
export function sampleIn({ samples }: Template, split: Split, period: Period): LogSample | undefined {
  const { baseline, first, firstSinceStart, last } = samples;
  if (period === 'normal') return baseline ?? first;
  return (
    [first, firstSinceStart, last].find(
      (sample) => sample && split.periodOf(sample.time, false) === period,
    ) ?? first
  );
}

/** The errors that normal times have plenty of too, in this service or, word for word, in another. */
export function familiarErrors(logs: LogStore, split: Split): Set<Template> {
  const errors = logs.templates().filter(({ level }) => level === 'error');
  const familiar = [...groupBy(errors, ({ words }) => words.join(' ')).values()].filter((alike) => {
    const count = (period: Period): number => sumOf(alike, (template) => countIn(template, split, period));
    return count('normal') >= Math.max(MIN_FAMILIAR, count('incident') / 10);
  });
  return new Set(familiar.flat());
}
