// Scores incident-agent on simulated systems that have metrics, an alert and a service map, under one hardship at a
// time. Takes the number of systems for each.
import type { PanelOutput } from '../src/core/findings.ts';
import { HARDSHIPS, simulateMap, type Scenario } from '../test/incident/simulate-map.ts';
import { rankOf, runIncidentAgent } from './support/incident.ts';
import { scratchFolder } from './support/measure.ts';

/** The tests use the low seeds. */
const FIRST_SEED = 1001;
const SCENARIOS: Record<string, Partial<Scenario>> = {
  ...HARDSHIPS,
  'no map': { lost: { calls: 1 } },
  'seven at once': {
    size: 0.5,
    surge: 1.5,
    samples: [120, 2, 3],
    drift: 0.5,
    distraction: true,
    lost: { samples: 0.1, services: 0.2 },
  },
  'traffic doubles, with no fault': { symptom: 'latency', fault: 'none', surge: 2 },
  'no fault': { fault: 'none' },
};

function isRight({ surge }: Partial<Scenario>, cause: string | undefined, output: PanelOutput): boolean {
  if (cause) return rankOf(cause, output) === 1;
  return surge
    ? (output.findings[0]?.label.endsWith('its traffic rose') ?? false)
    : output.requires_human_review;
}

const systems = Number(process.argv[2] ?? 20);
// Each scratch folder is removed by a listener of its own.
process.setMaxListeners(0);
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  let [right, confidentlyWrong] = [0, 0];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + systems; seed++) {
    const { files, alert, cause } = simulateMap({
      seed,
      symptom: seed % 2 ? 'latency' : 'errors',
      ...scenario,
    });
    const { output } = await runIncidentAgent(scratchFolder(files), alert);
    if (isRight(scenario, cause, output)) right++;
    else if (!output.requires_human_review) confidentlyWrong++;
  }
  console.log(`${name.padEnd(40)} ${right} of ${systems} right, ${confidentlyWrong} confidently wrong`);
}
