// Shows that incident-agent reads a log in bounded memory and linear time. Takes the larger size in MB.
import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { runIncidentAgent } from './support/incident.ts';
import { scratchFolder, type Cost } from './support/measure.ts';

const SERVICES = ['gateway', 'accounts', 'search', 'billing', 'mailer'];
const CULPRIT = 'billing';
const LINES_A_WRITE = 5000;

/** Letters only, so that no digit gives it away as a value and each makes a new template. */
function nameOf(number: number): string {
  return number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));
}

function lineOf(number: number, isFaulty: boolean): string {
  const service = SERVICES[number % SERVICES.length];
  const start = `${new Date(Date.UTC(2030, 0, 1) + number * 5).toISOString()}`;
  const ids = `request_id=${(number * 2654435761).toString(16)} duration=${number % 900}ms`;
  if (isFaulty && service === CULPRIT && number % 7 === 0) {
    return `${start} ERROR [${service}] could not store invoice ${ids}\njava.sql.SQLException: disk full\n\tat Store.save(Store.java:41)\n`;
  }
  const message =
    number % 3 === 0 ? `user ${nameOf(number)} signed in` : `GET /items/${number % 9973} answered 200`;
  return `${start} ${number % 211 === 0 ? 'WARN' : 'INFO'} [${service}] ${message} ${ids}\n`;
}

async function measure(megabytes: number): Promise<Cost> {
  const file = join(scratchFolder(), 'app.log');
  const descriptor = openSync(file, 'w');
  const size = megabytes * 1e6;
  for (let [written, number] = [0, 0]; written < size;) {
    const lines = Array.from({ length: LINES_A_WRITE }, () => lineOf(number++, written > 0.9 * size));
    written += writeSync(descriptor, lines.join(''));
  }
  closeSync(descriptor);
  const { output, ...cost } = await runIncidentAgent(file);
  rmSync(file);
  const [best] = output.findings;
  if (best?.subject !== CULPRIT) throw new Error(`The fault in ${CULPRIT} was missed: ${output.summary}`);
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
  console.log(
    `${megabytes} MB: ${seconds(cost.ms)}, ${seconds(cost.cpuMs)} of CPU, ${cost.peakMiB.toFixed(0)} MiB. ${best.label}`,
  );
  return cost;
}

const larger = Number(process.argv[2] ?? 1000);
const [small, large] = [await measure(larger / 10), await measure(larger)];
console.log(
  `Ten times the size: ${(large.ms / small.ms).toFixed(1)} times the time, ${(large.cpuMs / small.cpuMs).toFixed(1)} times the CPU.`,
);
