// Shows that incident-agent's time grows no faster than the number of services. Takes the larger number.
import { simulateMap } from '../test/incident/simulate-map.ts';
import { rankOf, runIncidentAgent } from './support/incident.ts';
import { inTurns, scratchFolder, type Cost } from './support/measure.ts';

const ROUNDS = 5;

function systemOf(services: number): () => Promise<Cost> {
  const { files, alert, cause = '' } = simulateMap({ seed: 1, symptom: 'latency', services });
  const folder = scratchFolder(files);
  return async () => {
    const { output, ...cost } = await runIncidentAgent(folder, alert);
    if (rankOf(cause, output) !== 1) throw new Error(`The fault in ${cause} was missed: ${output.summary}`);
    return cost;
  };
}

const larger = Number(process.argv[2] ?? 1900);
const { least, small, large } = await inTurns(ROUNDS, {
  least: systemOf(3),
  small: systemOf(Math.round(larger / 10)),
  large: systemOf(larger),
});
console.table({
  '3 services': least,
  [`${Math.round(larger / 10)} services`]: small,
  [`${larger} services`]: large,
});
const ratio = (key: keyof Cost, less = 0): string => ((large[key] - less) / (small[key] - less)).toFixed(1);
console.log(`Ten times the services: ${ratio('ms')} times the time, ${ratio('cpuMs')} times the CPU.`);
console.log(`Less what three services cost: ${ratio('ms', least.ms)} and ${ratio('cpuMs', least.cpuMs)}.`);
