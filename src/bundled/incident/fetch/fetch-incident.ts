// Metrics come first: they show when the trouble began and where, which decides what logs and traces to ask for.
import { resolve } from 'node:path';
import { messageOf } from '../../../core/errors.ts';
import { mapTexts } from '../../../core/json.ts';
import { secretsIn } from '../../../core/secrets/names.ts';
import { createRedactor } from '../../../core/secrets/redactor.ts';
import { compareText } from '../../../core/text.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { displayPath } from '../../../system/files.ts';
import { groupBy } from '../collections.ts';
import { recentTimeIn } from '../read/alert.ts';
import { FETCHED_FORMAT } from '../read/fetched.ts';
import type { Fetched, Known } from '../read/read-all.ts';
import { formatTime } from '../words.ts';
import { addressOf, type SourceName } from './address.ts';
import { Client } from './client.ts';
import { saveFiles, type FetchedFile, type Period } from './files.ts';
import { openJaeger } from './jaeger.ts';
import { METRICS_AFTER, METRICS_BEFORE } from './limits.ts';
import { openLoki } from './loki.ts';
import { planRecords } from './onset.ts';
import { fetchMetrics, type Metrics } from './prometheus.ts';
import { fetchRecords } from './records.ts';

export async function fetchIncident(
  written: [SourceName, string][],
  { question, alert, startedAt }: Known,
  context: ToolContext,
): Promise<Fetched> {
  const { env, cwd } = context.workspace;
  const addresses = written.map(([source, address]) => addressOf(source, address, env));
  const now = Date.now();
  const stated = startedAt ?? alert?.startedAt ?? recentTimeIn(question, now);
  const alertAt = Math.min(stated ?? now, now);
  const whole: Period = { from: alertAt - METRICS_BEFORE, to: Math.min(now, alertAt + METRICS_AFTER) };
  const [files, notes]: [FetchedFile[], string[]] = [[], []];

  /** A source that fails is named, and the others are used. */
  async function from(source: SourceName, work: (client: Client) => Promise<FetchedFile[]>): Promise<void> {
    const address = addresses.find((one) => one.source === source);
    if (!address) return;
    const client = new Client(address, context);
    try {
      const own = await work(client);
      files.push(...mapTexts(own, client.redact));
      if (own.length === 0 && client.notes.length === 0)
        client.note(`${address.base} has nothing from ${formatTime(whole.from)} to ${formatTime(whole.to)}.`);
    } catch (error) {
      context.signal.throwIfAborted();
      client.notes.push(client.redact(`${source} was not used: ${messageOf(error).replace(/\.?$/, '.')}`));
    }
    notes.push(...client.notes);
  }

  let metrics: Metrics = { series: [], calls: [], files: [] };
  await from('prometheus', async (client) => (metrics = await fetchMetrics(client, whole)).files);
  const { start, isStartKnown, plan } = planRecords(metrics, alert, { now, stated, alertAt, startedAt });
  await Promise.all([
    from('loki', async (client) => fetchRecords(client, await openLoki(client, whole), plan)),
    from('jaeger', async (client) => fetchRecords(client, await openJaeger(client), plan)),
  ]);
  notes.sort(compareText);
  if (files.length === 0) return { texts: new Map(), notes };

  const began = isStartKnown ? ` The trouble is taken to begin at ${formatTime(start)}.` : '';
  notes.unshift(`Fetched what there is from ${formatTime(whole.from)} to ${formatTime(whole.to)}.${began}`);
  const started = isStartKnown ? new Date(start).toISOString() : undefined;
  const redact = createRedactor(secretsIn(env), 'likely');
  files.push({
    path: 'incident.json',
    documents: [mapTexts({ muster_incident: FETCHED_FORMAT, started_at: started, alert, notes }, redact)],
  });
  const texts = new Map(
    [...groupBy(files, ({ path }) => path)].map(([path, parts]) => [
      path,
      parts.flatMap(({ documents }) => documents.map((document) => `${JSON.stringify(document)}\n`)).join(''),
    ]),
  );
  // A variable and not an input, because a server's callers must not choose where it writes.
  if (!env.MUSTER_SAVE_TELEMETRY) return { texts, notes };
  const saved = await saveFiles(resolve(cwd, env.MUSTER_SAVE_TELEMETRY), texts, alertAt).then(
    (folder) => `What was fetched is saved in ${displayPath(cwd, folder)}.`,
    (error: unknown) => `What was fetched could not be saved: ${messageOf(error)}`,
  );
  return { texts, notes: [...notes, saved] };
}
