import { secretsIn } from '../../core/secrets/names.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { MusterError } from '../../core/errors.ts';
import type { Extraction, SignalDraft } from '../../core/findings.ts';
import { isObject, mapTexts, type JsonObject } from '../../core/json.ts';
import { clip, compareText, oneLine, plural } from '../../core/text.ts';
import type { ToolContext } from '../../core/tool.ts';
import { analyse } from './analyse/analyse.ts';
import type { Evidence } from './analyse/evidence.ts';
import type { CallGraph } from './analyse/requests.ts';
import { groupBy, sumOf } from './collections.ts';
import type { SourceName } from './fetch/address.ts';
import { readAll, type Fetched, type Known } from './read/read-all.ts';
import type { Telemetry } from './store/telemetry.ts';

const SOURCES: SourceName[] = ['prometheus', 'loki', 'jaeger'];
const MIN_STRENGTH = 0.04;
/** Of one kind, for one service. */
const MAX_ALIKE = 5;
const MAX_SIGNALS = 60;
const MAX_TEXT_LENGTH = 480;
const MAX_LABEL_LENGTH = 100;
const MAX_GIST_LENGTH = 80;
const MAX_NOTES = 40;
const IDS = /\b(?:trace|span|request)[-_.]?id[=:] ?\S+/gi;
const LEAD_IN = /^(?:\[[^\]]*\]|\b(?:INFO|DEBUG|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|[-:\s])+/;

/** The extractor: reads telemetry, and gives what changed as signals, strongest first. */
export async function extractSignals(
  { input, inputs }: JsonObject,
  context: ToolContext,
): Promise<Extraction> {
  const text = typeof input === 'string' ? input : '';
  const fetch = fetcherFor(inputs, context);
  const { telemetry, files, queries } = await readAll(
    { text, attachments: context.attachments },
    context.signal,
    fetch,
  );
  const redact = createRedactor(secretsIn(context.workspace.env), 'any');
  const contents = contentsOf(telemetry);
  if (contents.length === 0) {
    throw new MusterError(
      'invalid_input',
      redact(['There is no telemetry to read.', ...notesOf(telemetry)].join(' ')),
      {
        hint: fetch
          ? 'Check each address, and that its server is running.'
          : 'Pipe a log in, name files with `muster run incident-agent -f <file or folder>`, or give an address with `--set prometheus=<address>`.',
      },
    );
  }
  const { evidence, graph } = analyse(telemetry);
  const signals = strongest(evidence).map((found) => {
    const one = mapTexts(found, redact);
    const query = queries.find(found.origin, one.excerpt);
    return toSignal(query ? { ...one, origin: { ...one.origin, query: redact(query) } } : one);
  });
  return {
    signals: [...signals, overview(contents, files, graph)],
    notes: notesOf(telemetry).map(redact),
  };
}

/** Nothing when no input names a server, so that a run on files loads none of it. */
function fetcherFor(inputs: unknown, context: ToolContext): ((known: Known) => Promise<Fetched>) | undefined {
  const addresses = SOURCES.flatMap((source): [SourceName, string][] => {
    const address = isObject(inputs) ? inputs[source] : undefined;
    return typeof address === 'string' && address !== '' ? [[source, address]] : [];
  });
  if (addresses.length === 0) return undefined;
  return async (known) =>
    (await import('./fetch/fetch-incident.ts')).fetchIncident(addresses, known, context);
}

function strongest(evidence: Evidence[]): Evidence[] {
  const byStrength = (a: Evidence, b: Evidence): number =>
    b.strength - a.strength || compareText(a.subject, b.subject) || compareText(a.text, b.text);
  const ranked = evidence.filter(({ strength }) => strength >= MIN_STRENGTH).sort(byStrength);
  return [...groupBy(ranked, ({ kind, subject }) => `${kind} ${subject}`).values()]
    .flatMap((alike) => alike.slice(0, MAX_ALIKE))
    .sort(byStrength)
    .slice(0, MAX_SIGNALS);
}

function toSignal({
  kind,
  subject,
  label,
  quotes,
  text,
  excerpt,
  origin,
  strength,
  topic,
  causedBy,
  reading,
  figure,
}: Evidence): SignalDraft {
  const weight = Number(strength.toFixed(3));
  const fact = clip(oneLine(`${subject}: ${text}${excerpt ? `: ${excerpt}` : ''}`), MAX_TEXT_LENGTH);
  return {
    kind,
    subject,
    text: causedBy ? `${fact} (This follows from ${causedBy}.)` : fact,
    source: origin,
    weight,
    max_confidence: weight,
    data: {
      label: clip(oneLine(quotes && excerpt ? `${label} "${gistOf(excerpt)}"` : label), MAX_LABEL_LENGTH),
      topic,
      caused_by: causedBy,
      reading,
    },
    figure,
  };
}

/** What a line says, without the level, the tags and the ids around it. */
function gistOf(excerpt: string): string {
  const [line = ''] = excerpt.split('\n');
  return clip(oneLine(line.replace(IDS, '').replace(LEAD_IN, '')) || line, MAX_GIST_LENGTH);
}

function contentsOf({ logs, spans, series, gauges, commits, configurations }: Telemetry): string[] {
  const counts = {
    'log line': logs.lines,
    span: spans.size,
    'metric value': sumOf(series.all(), ({ points }) => points.length) + gauges.length,
    commit: commits.length,
    setting: sumOf(configurations, ({ settings }) => settings.size),
  };
  return Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? [plural(count, noun)] : []));
}

/** Says what was read, so that a result with no findings can be trusted, and carries the call graph. */
function overview(contents: string[], files: string[], graph: CallGraph): SignalDraft {
  const edges = [...graph].flatMap(([caller, callees]) =>
    [...callees].map((callee): [string, string] => [caller, callee]),
  );
  return {
    kind: 'overview',
    max_confidence: 0,
    text: `Read ${contents.join(', ')} from ${plural(files.length, 'file')}.`,
    source: { file: files[0] ?? 'stdin' },
    figure: edges.length > 0 ? { type: 'graph', title: 'Who calls whom', edges } : undefined,
  };
}

function notesOf({ notes, spans, series }: Telemetry): string[] {
  const all = [
    ...(spans.sampling > 1
      ? [`There are too many spans to hold, so one trace in ${spans.sampling} was used.`]
      : []),
    ...(series.sampling > 1
      ? [`There are too many metric values to hold, so one in ${series.sampling} was used.`]
      : []),
    ...(series.hasLeftOutSeries ? [`Only the first ${series.all().length} metric series were used.`] : []),
    ...notes,
  ];
  return all.length > MAX_NOTES
    ? [...all.slice(0, MAX_NOTES), `${plural(all.length - MAX_NOTES, 'more note')} not shown.`]
    : all;
}
