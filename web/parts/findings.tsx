import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatPlace } from '../../src/core/diagnostic.ts';
import {
  remarksOn,
  type PanelOutput,
  type RankedFinding,
  type Severity,
  type Signal,
} from '../../src/core/findings.ts';
import { plural } from '../../src/core/text.ts';
import { evidenceFor, queryOf, type Evidence } from '../../src/core/evidence.ts';
import { drawGraph } from '../../src/report/graph-figure.ts';
import { drawSeries } from '../../src/report/series-figure.ts';
import { facts } from '../state/format.ts';
import { Drawing } from './drawing.tsx';
import { Markdown } from './markdown.tsx';
import { Badge, type Tone } from './marks.tsx';
import { Section } from './page.tsx';
import { Caution } from './states.tsx';

const TONES: Record<Severity, Tone> = { high: 'bad', medium: 'caution', low: 'plain' };

/** The whole signal, with the line that the finding quotes marked. */
function Exhibit({ signal, place, excerpt }: Evidence): JSX.Element {
  const { id, text, figure } = signal;
  const at = excerpt === text ? -1 : text.indexOf(excerpt);
  return (
    <li>
      <p class="row spread small">
        <code>{formatPlace(place)}</code>
        <span class="soft">{id}</span>
      </p>
      <pre>
        {at < 0 ? text : [text.slice(0, at), <mark>{excerpt}</mark>, text.slice(at + excerpt.length)]}
      </pre>
      {queryOf(signal) && <pre class="query">query: {queryOf(signal)}</pre>}
      {figure?.type === 'series' && <Drawing markup={drawSeries(figure)} />}
    </li>
  );
}

interface FindingProps {
  finding: RankedFinding;
  rank: number;
  signals: Map<string, Signal>;
}

function Finding({ finding, rank, signals }: FindingProps): JSX.Element {
  const { label, description, severity, confidence, contributing_agents, other_wordings } = finding;
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="finding" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="rank">{rank}</span>
        <span class="finding-text">
          <strong>{label}</strong>
          <span>{description}</span>
          <span class="row soft small">
            <Badge tone={TONES[severity]}>{severity}</Badge>
            {facts(`confidence ${confidence.toFixed(2)}`, finding.subject, contributing_agents.join(', '))}
          </span>
        </span>
        <span class="opener small">{plural(finding.signals.length, 'signal')}</span>
      </summary>
      {isOpen && (
        <div class="finding-body stack">
          <ul class="evidence" aria-label={`Evidence for finding ${rank}`}>
            {evidenceFor(finding, signals).map((evidence) => (
              <Exhibit {...evidence} />
            ))}
          </ul>
          {other_wordings.map((other) => (
            <p class="soft small">
              Also found: {other.label}. {other.description}
            </p>
          ))}
        </div>
      )}
    </details>
  );
}

export function Findings({ output }: { output: PanelOutput }): JSX.Element {
  const { findings, summary } = output;
  const signals = useMemo(() => new Map(output.signals.map((signal) => [signal.id, signal])), [output]);
  return (
    <Section title="Findings" aside={findings.length > 0 && 'Open one for its evidence'}>
      <Markdown text={summary} />
      {output.requires_human_review && <Caution text="A person should review this." />}
      {findings.length > 0 && (
        <ol class="card rows">
          {findings.map((finding, index) => (
            <li>
              <Finding finding={finding} rank={index + 1} signals={signals} />
            </li>
          ))}
        </ol>
      )}
      {output.signals.map(
        ({ figure }) =>
          figure?.type === 'graph' && <Drawing markup={drawGraph(figure, findings[0]?.subject)} />,
      )}
      {remarksOn(output).map((note) => (
        <p class="soft small">{note}</p>
      ))}
    </Section>
  );
}
