import { formatPlace } from '../core/diagnostic.ts';
import { remarksOn, type PanelOutput, type RankedFinding, type Signal } from '../core/findings.ts';
import { oneLine } from '../core/text.ts';
import { evidenceFor, queryOf } from '../core/evidence.ts';
import { MEMBER_COLUMNS, memberCells } from './member-table.ts';

/** A model's words must not become a link, an image, a tag or a new cell. */
function escape(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|#&~]|(?<!\w)_|_(?!\w)|^[-+=]/g, '\\$&');
}

function codeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function findingSection(finding: RankedFinding, rank: number, signals: Map<string, Signal>): string[] {
  const { label, subject, severity, confidence, description, contributing_agents: agents } = finding;
  const facts = [subject, severity, `confidence ${confidence.toFixed(2)}`, `from ${agents.join(', ')}`];
  return [
    `## ${rank}. ${escape(label)}`,
    escape(facts.filter(Boolean).join(' · ')),
    escape(description),
    ...finding.other_wordings.map((other) => escape(`Also: ${other.label}. ${other.description}`)),
    ...evidenceFor(finding, signals).flatMap(({ signal, place, excerpt }) => [
      escape(`${signal.id}, ${formatPlace(place)}`),
      codeBlock(queryOf(signal) ? `${excerpt}\n\nquery: ${queryOf(signal)}` : excerpt),
    ]),
  ];
}

export function markdownReport(title: string, output: PanelOutput): string {
  const signals = new Map(output.signals.map((signal) => [signal.id, signal]));
  const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const members = output.members.map((member) => row(memberCells(member).map(escape)));
  const blocks = [
    `# ${escape(title)}`,
    ...output.summary.split(/\n+/).map(escape),
    output.requires_human_review ? '**A person should review this.**' : '',
    remarksOn(output)
      .map((note) => `- ${escape(note)}`)
      .join('\n'),
    ...output.findings.flatMap((finding, index) => findingSection(finding, index + 1, signals)),
    '## Members',
    [row(MEMBER_COLUMNS), row(MEMBER_COLUMNS.map(() => '---')), ...members].join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

export function markdownSections(title: string, sections: [heading: string, text: string][]): string {
  const blocks = sections.flatMap(([heading, text]) => [`## ${heading}`, codeBlock(text)]);
  return `${[`# ${escape(title)}`, ...blocks].join('\n\n')}\n`;
}
