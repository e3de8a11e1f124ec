// A seeded system of services with one fault, as plain records. save.ts writes them in users' formats.

export const START = Date.parse('2031-03-18T14:05:00Z');
export const FAULTS = ['cpu', 'network', 'slow_code', 'errors', 'silent_return', 'down', 'memory'] as const;
export type Fault = (typeof FAULTS)[number];

export interface Span {
  trace: string;
  id: string;
  parent: string;
  service: string;
  name: string;
  start: number;
  end: number;
  failed: boolean;
}
export interface Log {
  time: number;
  service: string;
  level: 'info' | 'warn' | 'error';
  message: string;
  trace: string;
  span: string;
}
export interface Sample {
  time: number;
  service: string;
  values: Record<string, number>;
}
export interface Run {
  culprit: string;
  spans: Span[];
  logs: Log[];
  samples: Sample[];
}

export interface Options {
  seed: number;
  fault?: Fault;
  /** Who calls whom; the first is the entry. Absent means a random graph. */
  calls?: Record<string, string[]>;
  culprit?: string;
  /** On each side of the start. */
  seconds?: number;
  requests?: number;
}

const NAMES = 'edge atlas beacon cinder delta ember fjord garnet harbor indigo juniper kestrel'.split(' ');
const PEOPLE = 'ana bo chidi dara emeka farah gus hana'.split(' ');

export function randomFrom(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const again = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((again ^ (again >>> 14)) >>> 0) / 2 ** 32;
  };
}

function randomGraph(random: () => number) {
  const calls: Record<string, string[]> = Object.fromEntries(NAMES.map((name) => [name, []]));
  NAMES.slice(1).forEach((name, index) => {
    const callers = [random(), random()]
      .slice(0, random() < 0.3 ? 2 : 1)
      .map((at) => NAMES[Math.floor(at * (index + 1))]!);
    for (const caller of new Set(callers)) calls[caller]!.push(name);
  });
  return calls;
}

export function simulate({ seed, fault, seconds = 180, requests = 160, ...given }: Options): Run {
  const random = randomFrom(seed);
  const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)]!;
  const hex = (length: number) =>
    Array.from({ length }, () => Math.floor(random() * 16).toString(16)).join('');
  // Skewed, with a rare long pause, as real timings are.
  const about = (value: number) => value * Math.exp(random() + random() - 1) * (random() < 0.02 ? 8 : 1);
  const calls = given.calls ?? randomGraph(random);
  const services = Object.keys(calls);
  const culprit = given.culprit ?? pick(services.slice(1));
  const usual = new Map(
    services.map((name) => [
      name,
      { work: 2 + 20 * random(), cpu: 5 + 30 * random(), skew: 6 * random() - 3 },
    ]),
  );
  const run: Run = { culprit, spans: [], logs: [], samples: [] };
  const has = (wanted: Fault, service: string, time: number) =>
    fault === wanted && service === culprit && time >= START;

  /** Gives the time at which the service answers, and whether the answer is an error or empty. */
  function handle(service: string, trace: string, parent: string, start: number) {
    const { work, skew } = usual.get(service)!;
    const id = hex(16);
    let now = start;
    let outcome: 'ok' | 'error' | 'empty' = 'ok';
    const log = (level: Log['level'], message: string) =>
      run.logs.push({ time: now + skew, service, level, message, trace, span: id });
    const record = (span: Pick<Span, 'id' | 'parent' | 'name' | 'start' | 'failed'>) =>
      run.spans.push({ ...span, trace, service, start: span.start + skew, end: now + skew });

    log('info', `handling request for ${pick(PEOPLE)}`);
    now +=
      about(work) * (has('cpu', service, start) ? 4 : 1) +
      (has('slow_code', service, start) ? about(400) : 0);
    if (random() < 0.02) log('warn', `retrying a stale read of item ${Math.floor(random() * 9000)}`);
    if (random() < 0.004 || (has('errors', service, start) && random() < 0.6)) {
      log(
        'error',
        has('errors', service, start) ? 'cannot decode record: unexpected field' : 'request was malformed',
      );
      outcome = 'error';
    }
    if (has('silent_return', service, start)) outcome = 'empty';
    for (const callee of calls[service]!) {
      // The entry serves several kinds of request under one name, and their mix drifts.
      if (outcome !== 'ok' || (!parent && random() < (start < START ? 0.25 : 0.4))) continue;
      const call = { id: hex(16), parent: id, name: `shop.${callee}/Get`, start: now };
      const delay = () =>
        about(0.5) + (has('network', service, start) || has('network', callee, start) ? about(120) : 0);
      const answer = has('down', callee, start)
        ? { end: now, outcome: 'error' as const }
        : handle(callee, trace, call.id, now + delay());
      now = answer.end + delay();
      outcome = answer.outcome;
      record({ ...call, failed: outcome === 'error' });
      if (outcome === 'error')
        log(
          'error',
          `call to ${callee} failed: ${has('down', callee, start) ? 'connection refused' : 'internal'}`,
        );
      if (outcome === 'empty') log('warn', 'nothing to show');
    }
    now += about(1);
    if (outcome === 'ok') log('info', `finished with ${Math.floor(random() * 40)} items`);
    record({
      id,
      parent,
      name: parent ? `shop.${service}/Get` : 'serve',
      start,
      failed: outcome === 'error',
    });
    return { end: now, outcome };
  }

  const from = START - seconds * 1000;
  for (let index = 0; index < requests; index++) {
    handle(services[0]!, hex(32), '', from + ((index + random()) * 2000 * seconds) / requests);
  }
  for (let time = from; time < START + seconds * 1000; time += 15_000) {
    for (const service of services) {
      const served = run.spans.filter(
        (span) =>
          span.service === service &&
          span.start >= time &&
          span.start < time + 15_000 &&
          (span.name === 'serve' || span.name.includes(service)),
      );
      const values = {
        cpu_percent: has('cpu', service, time)
          ? 88 + 10 * random()
          : usual.get(service)!.cpu * (0.7 + 0.6 * random()),
        memory_mb: 300 + 10 * random() + (has('memory', service, time) ? (time - START) / 150 : 0),
        latency_ms: served.reduce((sum, span) => sum + span.end - span.start, 0) / served.length,
        requests: served.length,
      };
      if (!has('down', service, time)) run.samples.push({ time, service, values });
    }
  }
  run.logs.sort((a, b) => a.time - b.time);
  return run;
}
