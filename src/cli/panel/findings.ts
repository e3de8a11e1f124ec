import { formatPlace } from '../../core/diagnostic.ts';
import { remarksOn, type PanelOutput, type RankedFinding, type Signal } from '../../core/findings.ts';
import { clip, oneLine, plural } from '../../core/text.ts';
import { evidenceFor, queryOf } from '../../core/evidence.ts';
import { styleFor, type Style } from '../terminal.ts';

const MAX_EVIDENCE = 3;
const MAX_NAMED_MEMBERS = 6;
const EVIDENCE_LENGTH = 240;
const INDENT = '   ';

/** A pipe gets whole lines, which is what `grep` wants. */
function wrap(text: string, indent = ''): string {
  const width = process.stdout.isTTY
    ? Math.max(20, Math.min(process.stdout.columns, 110)) - indent.length - 1
    : 0;
  const lines = text
    .split('\n')
    .flatMap((line) =>
      width ? (line.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, 'g')) ?? ['']) : line,
    );
  return lines.map((line) => indent + line).join('\n');
}

function formatFinding(
  finding: RankedFinding,
  rank: number,
  signals: Map<string, Signal>,
  style: Style,
): string {
  const { label, subject, severity, confidence, description, contributing_agents: agents } = finding;
  const paint = { high: style.red, medium: style.yellow, low: style.dim }[severity];
  const from = agents.length > MAX_NAMED_MEMBERS ? plural(agents.length, 'member') : agents.join(', ');
  const facts = [subject, severity, `confidence ${confidence.toFixed(2)}`, from];
  const evidence = evidenceFor(finding, signals);
  const more = evidence.length - MAX_EVIDENCE;
  return [
    style.bold(wrap(`${rank}. ${label}`)),
    paint(wrap(facts.filter(Boolean).join(' · '), INDENT)),
    wrap(description, INDENT),
    ...finding.other_wordings.slice(0, MAX_EVIDENCE).map((other) => wrap(`Also: ${other.label}`, INDENT)),
    ...evidence.slice(0, MAX_EVIDENCE).flatMap(({ signal, place, excerpt }) => [
      style.dim(wrap(`${formatPlace(place)}: ${clip(oneLine(excerpt), EVIDENCE_LENGTH)}`, INDENT)),
      // On one line, to be copied.
      ...[queryOf(signal) ?? []].flat().map((query) => style.dim(`${INDENT}  query: ${oneLine(query)}`)),
    ]),
    ...(more > 0 ? [style.dim(`${INDENT}and ${plural(more, 'more signal')}`)] : []),
  ].join('\n');
}

export function formatFindings(output: PanelOutput): string {
  const { findings, signals, summary, requires_human_review: review } = output;
  const style = styleFor(process.stdout);
  const byId = new Map(signals.map((signal) => [signal.id, signal]));
  const closing = [
    wrap(summary),
    ...remarksOn(output).map((note) => style.dim(wrap(note))),
    ...(review ? [style.yellow(wrap('A person should review this.'))] : []),
  ];
  return [
    ...findings.map((finding, index) => formatFinding(finding, index + 1, byId, style)),
    closing.join('\n'),
  ].join('\n\n');
}
