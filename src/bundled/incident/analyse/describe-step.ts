import type { LogStore } from '../store/logs.ts';
import type { Evidence } from './evidence.ts';
import { logFigure, PROBLEMS } from './logs.ts';
import type { Splits } from './periods.ts';

import type { Deviation } from './steps.ts';
import { countIn, sampleIn } from './templates.ts';
import { topicsOf } from './topics.ts';
import { isAboutACall } from './victims.ts';

/** What a deviation is worth when its error is one that the system has in normal times too. */
const FAMILIAR = 0.6;

/** A deviation in words, as evidence against the service that shows it. */
export function describeStep(
  { change, step, normal, now, visits, problems, isFamiliar, ...deviation }: Deviation,
  logs: LogStore,
  splits: Splits,
): Evidence | undefined {
  const entry = visits[0]?.entry;
  if (!entry) return undefined;
  const strength = deviation.strength * (isFamiliar ? FAMILIAR : 1);
  const counts = `in ${now.hits} of ${now.of} requests, against ${normal.hits} of ${normal.of} normally`;
  const common = {
    subject: entry.service,
    strength,
    errors: problems.map((template) => sampleIn(template, splits.logs, 'incident')?.text).join('\n'),
    origin: { file: entry.file, line: entry.line },
  };
  const handler = entry.operation || 'a request';
  if (step.type === 'failure' || (step.type === 'span' && change === 'began')) {
    const what = step.operation === entry.operation ? handler : `${step.operation} within ${handler}`;
    return {
      ...common,
      kind: 'trace',
      label: `${handler} fails`,
      text: `${what} ${step.type === 'span' ? 'runs' : 'fails'} ${counts}.`,
    };
  }
  if (step.type !== 'log') {
    const what =
      step.type === 'call' ? `its call to ${step.callee} (${step.operation})` : `its step ${step.operation}`;
    return {
      ...common,
      kind: 'trace',
      label: `${handler} stops short`,
      text: `${handler} lacks ${what} ${counts}.`,
    };
  }
  const { template } = step;
  const sample = sampleIn(template, splits.logs, change === 'began' ? 'incident' : 'normal');
  const cited = {
    ...common,
    excerpt: sample?.text,
    origin: sample?.origin ?? common.origin,
    figure: logFigure(template, logs, splits.logs),
  };
  if (change === 'began') {
    const label = `new ${PROBLEMS[template.level]}s in ${handler}`;
    return {
      ...cited,
      kind: 'log',
      label,
      text: `${handler} logs this ${counts}`,
      topic: topicsOf(sample?.text ?? '')[0],
      mayBeInherited: isAboutACall(sample?.text ?? ''),
    };
  }
  // When a service has no lines at all, its log may simply not have been collected.
  const isHeard = logs
    .templates()
    .some((other) => other.service === template.service && countIn(other, splits.logs, 'incident') > 0);
  return {
    ...cited,
    kind: 'trace',
    label: `${handler} stops short`,
    text: `${handler} does not reach this log line ${counts}`,
    strength: strength * (isHeard ? 1 : 0.5),
  };
}
