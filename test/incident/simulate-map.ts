// A random system that has metrics alone: a map of calls, traffic that changes, and one fault whose effects add up
// along the calls. The same seed gives the same system.
import { randomFrom } from './simulate.ts';

export const ENTRY = 'storefront';

const START = Date.UTC(2031, 2, 4, 12);
const STEP = 60_000;

export interface Scenario {
  seed: number;
  symptom: 'latency' | 'errors';
  services?: number;
  /** Where the fault is. By default in a random dependency of the entry. */
  fault?: 'dependency' | 'entry' | 'none';
  /** A multiple of the usual fault's size. */
  size?: number;
  /** Samples in the baseline, before the start, and from it on. */
  samples?: [baseline: number, leadIn: number, during: number];
  /** How many samples before the stated start the fault begins. */
  headStart?: number;
  /** The traffic is multiplied by this from the start on. */
  surge?: number;
  /** Each service's level differs from the baseline's by up to this share. */
  drift?: number;
  /** Another service goes wrong as well, for a time of its own, and nothing waits for it. */
  distraction?: boolean;
  /** The shares that are left out: of samples, of the healthy services' metrics, and of the map's calls. */
  lost?: { samples?: number; services?: number; calls?: number };
  /** The map also has calls that lead back up. */
  cycles?: boolean;
  /** The map says `cart.shop.svc` where the metrics say `cart`. */
  hostNames?: boolean;
  withoutTraffic?: boolean;
}

interface Service {
  name: string;
  ownMs: number;
  /** How much slower it is for each further multiple of the usual traffic. */
  strain: number;
  calls: { callee: Service; times: number }[];
  /** Its calls for each request to the entry. */
  share: number;
}

export interface Simulated {
  files: Record<string, string>;
  alert: string;
  cause: string | undefined;
}

export function simulateMap(scenario: Scenario): Simulated {
  const { symptom, samples: [baseline, leadIn, during] = [120, 5, 5], lost = {} } = scenario;
  const random = randomFrom(scenario.seed);
  const between = (low: number, high: number): number => low + (high - low) * random();
  const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)]!;
  const services = systemOf(scenario.services ?? 20, random);
  const [entry, ...rest] = services as [Service, ...Service[]];
  const used = rest.filter(({ share }) => share >= 0.05);
  const cause = { dependency: pick(used), entry, none: undefined }[scenario.fault ?? 'dependency'];
  const idler: Service = { name: 'reports', ownMs: 400, strain: 0, calls: [], share: 0.2 };
  const usualMs = services.reduce((sum, { ownMs, share }) => sum + ownMs * share, 0);
  // Large enough for an alert: the entry is 40% to 150% slower, or 2% to 10% of its requests fail.
  const size =
    ((scenario.size ?? 1) * (symptom === 'latency' ? usualMs * between(0.4, 1.5) : between(0.02, 0.1))) /
    (cause?.share ?? 1);
  const drifts = new Map(services.map((one) => [one, 1 + (scenario.drift ?? 0) * between(-1, 1)]));
  const silent = new Set(rest.filter((one) => one !== cause && random() < (lost.services ?? 0)));
  const distractedFrom = Math.floor(between(-leadIn, during));

  function rowsAt(step: number, isBaseline: boolean): string[] {
    const load = (1 + 0.3 * Math.sin(step / 15)) * (!isBaseline && step >= 0 ? (scenario.surge ?? 1) : 1);
    const isFaulty = !isBaseline && step >= -(scenario.headStart ?? 0);
    const states = new Map<Service, { ms: number; failing: number }>();
    for (const service of [idler, ...services.toReversed()]) {
      const spike = random() < 0.02 ? between(1.5, 3) : 1;
      const level = (isBaseline ? 1 : (drifts.get(service) ?? 1)) * (1 + service.strain * (load - 1));
      const state = {
        ms: service.ownMs * level * between(0.85, 1.15) * spike,
        failing: random() < 0.05 ? 0.002 : 0,
      };
      const isDistracted =
        service === idler &&
        scenario.distraction &&
        !isBaseline &&
        step >= distractedFrom &&
        step < distractedFrom + 3;
      const harm =
        service === cause && isFaulty
          ? size * between(0.7, 1.3)
          : isDistracted
            ? { latency: 2000, errors: 0.3 }[symptom]
            : 0;
      state[symptom === 'latency' ? 'ms' : 'failing'] += harm;
      for (const { callee, times } of service.calls) {
        state.ms += times * states.get(callee)!.ms;
        state.failing += times * states.get(callee)!.failing;
      }
      states.set(service, state);
    }
    return [...states].flatMap(([service, { ms, failing }]) => {
      if (silent.has(service) || random() < (lost.samples ?? 0)) return [];
      const traffic = scenario.withoutTraffic
        ? ''
        : (200 * load * service.share * between(0.97, 1.03)).toFixed(2);
      return `${START + step * STEP},${service.name},${ms.toFixed(2)},${Math.min(1, failing).toFixed(4)},${traffic}`;
    });
  }

  const table = (from: number, length: number, isBaseline: boolean): string =>
    [
      'time,service,latency_ms,error_ratio,requests_per_second',
      ...Array.from({ length }, (_, at) => rowsAt(from + at, isBaseline)).flat(),
    ].join('\n');
  const calls = services.flatMap((caller) => caller.calls.map(({ callee }) => [caller, callee]));
  const back = scenario.cycles ? calls.filter(() => random() < 0.2).map((call) => call.toReversed()) : [];
  const stated = [...calls.filter(() => random() >= (lost.calls ?? 0)), ...back, [entry, idler]];
  const hostOf = ({ name }: Service): string => (scenario.hostNames ? `${name}.shop.svc` : name);
  return {
    files: {
      ...(baseline > 0 && { 'baseline/metrics.csv': table(-10_000, baseline, true) }),
      'metrics.csv': table(-leadIn, leadIn + during, false),
      'dependencies.csv': ['caller,callee', ...stated.map((call) => call.map(hostOf).join())].join('\n'),
      'incident.json': JSON.stringify({ started_at: new Date(START).toISOString() }),
    },
    alert: `Alert: ${symptom} of ${ENTRY}`,
    cause: cause?.name,
  };
}

/** Callers come before their callees. One service in four has a second caller. */
function systemOf(count: number, random: () => number): Service[] {
  const services: Service[] = [];
  for (let at = 0; at < count; at++) {
    const name = at === 0 ? ENTRY : `part${at}x`;
    const service = {
      name,
      ownMs: 2 + 40 * random() ** 2,
      strain: 0.6 * random(),
      calls: [],
      share: Number(at === 0),
    };
    const callers = Array.from(
      { length: at === 0 ? 0 : random() < 0.25 ? 2 : 1 },
      () => services[Math.floor(random() * at)]!,
    );
    for (const caller of new Set(callers)) {
      const times = [0.2, 0.5, 1, 1, 2][Math.floor(random() * 5)]!;
      caller.calls.push({ callee: service, times });
      service.share += caller.share * times;
    }
    services.push(service);
  }
  return services;
}

/** What may make a real incident harder than a clean one. */
export const HARDSHIPS = {
  none: {},
  'the alerted service is the cause': { fault: 'entry' },
  'a fault of a quarter the size': { size: 0.25 },
  'traffic doubles with the fault': { surge: 2 },
  'five samples around the start': { samples: [120, 2, 3] },
  'no baseline': { samples: [0, 15, 5] },
  'a baseline from another release': { drift: 0.5 },
  'the alert is late': { headStart: 3 },
  'a second, harmless fault': { distraction: true },
  'a fifth of the samples missing': { lost: { samples: 0.2 } },
  'a third of the services unmeasured': { lost: { services: 0.33 } },
  'a fifth of the calls not on the map': { lost: { calls: 0.2 } },
  'cycles on the map': { cycles: true },
  'host names on the map': { hostNames: true },
  'no metric of traffic': { withoutTraffic: true },
} satisfies Record<string, Partial<Scenario>>;
