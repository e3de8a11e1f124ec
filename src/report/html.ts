import { formatPlace } from '../core/diagnostic.ts';
import { remarksOn, type PanelOutput, type RankedFinding, type Signal } from '../core/findings.ts';
import { evidenceFor, queryOf } from '../core/evidence.ts';
import { drawGraph } from './graph-figure.ts';
import { markup, Markup } from '../core/markup.ts';
import { MEMBER_COLUMNS, memberCells } from './member-table.ts';
import { drawSeries } from './series-figure.ts';

const MAX_FIGURES_PER_FINDING = 4;

const STYLE = new Markup(`
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1b2029; --soft: #5b6472; --rule: #d9dde4; --line: #2563eb; --high: #c2261b; --medium: #9a5b00 }
@media (prefers-color-scheme: dark) { :root { --page: #12151a; --card: #1b2029; --text: #e6e9ee; --soft: #9aa4b2; --rule: #39414e; --line: #7aa7ff; --high: #ff8177; --medium: #f0b64d } }
body { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem; font: 15px/1.5 system-ui, sans-serif; background: var(--page); color: var(--text); overflow-wrap: anywhere }
h1 { margin: 0 } h2 { margin: 0; font-size: 1.1rem } p { margin: .4rem 0; white-space: pre-line }
.card { margin: 1rem 0; padding: 1rem 1.2rem; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; overflow-x: auto }
.soft, figcaption, summary, li { color: var(--soft); font-size: .87rem } .high { color: var(--high) } .medium { color: var(--medium) }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 22rem), 1fr)); gap: .5rem 1.5rem } figure { margin: .4rem 0 }
pre { margin: .1rem 0 .5rem; padding: .4rem .7rem; background: var(--page); border-radius: 6px; font-size: .82rem; white-space: pre-wrap }
table { width: 100%; border-collapse: collapse; font-size: .87rem; overflow-wrap: normal } th, td { padding: .3rem .8rem .3rem 0; text-align: left; vertical-align: top } td { border-top: 1px solid var(--rule) }
svg { display: block; max-width: 100%; margin: auto; font-size: 11px; fill: var(--soft) } .axis, .marker, .line { fill: none; stroke: var(--rule); stroke-width: 1.3 }
.line { stroke: var(--line); stroke-width: 2 } .marker { stroke: var(--high) } .figures .marker { stroke-dasharray: 4 3 } .marked { fill: var(--high) }
.node { font-size: 12px; fill: var(--text) } .node rect { fill: var(--page); stroke: var(--rule) } .suspect rect { stroke: var(--high); stroke-width: 2 } .suspect text { fill: var(--high); font-weight: 600 }
.drawn { overflow-x: auto } .wide svg { max-width: none } .edges { margin: .4rem 0; padding: 0; list-style: none } .edges b { color: var(--text) } .edges .suspect { color: var(--high) }
@media (max-width: 52rem) { .graph .drawn { display: none } } @media (min-width: 52.01rem) { :not(.wide) > .edges { display: none } }
`);

function findingCard(finding: RankedFinding, index: number, signals: Map<string, Signal>): Markup {
  const { label, subject, severity, confidence, description, contributing_agents: agents } = finding;
  const evidence = evidenceFor(finding, signals);
  const figures = evidence.flatMap(({ signal: { figure } }) =>
    figure?.type === 'series' ? drawSeries(figure) : [],
  );
  const quotes = evidence.map(
    ({ signal, place, excerpt }) =>
      markup`<div class="soft">${signal.id} · ${formatPlace(place)}</div><pre>${excerpt}</pre>${queryOf(signal) && markup`<pre class="soft">query: ${queryOf(signal)}</pre>`}`,
  );
  return markup`<section class="card"><h2>${index + 1}. ${label}</h2>
    <p class="soft">${subject && markup`<b>${subject}</b> · `}<span class="${severity}">${severity}</span> · confidence ${confidence.toFixed(2)} · ${agents.join(', ')}</p>
    <p>${description}</p>
    ${finding.other_wordings.map((other) => markup`<p class="soft">Also: ${other.label}. ${other.description}</p>`)}
    <div class="figures">${figures.slice(0, MAX_FIGURES_PER_FINDING)}</div>
    <details ${index === 0 && 'open'}><summary>Evidence</summary>${quotes}</details></section>`;
}

/** One page with no script and no outside request. */
function page(title: string, content: Markup): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style></head>
<body><h1>${title}</h1>${content}
</body></html>
`.source;
}

export function htmlSections(title: string, sections: [heading: string, text: string][]): string {
  const cards = sections.map(
    ([heading, text]) => markup`<section class="card"><h2>${heading}</h2><pre>${text}</pre></section>`,
  );
  return page(title, markup`${cards}`);
}

export function htmlReport(title: string, output: PanelOutput): string {
  const { findings, members, summary } = output;
  const signals = new Map(output.signals.map((signal) => [signal.id, signal]));
  const graphs = output.signals.flatMap(({ figure }) =>
    figure?.type === 'graph' ? drawGraph(figure, findings[0]?.subject) : [],
  );
  const rows = members.map(
    (member) => markup`<tr>${memberCells(member).map((cell) => markup`<td>${cell}</td>`)}</tr>`,
  );
  const content = markup`<p>${summary}</p>
${output.requires_human_review && markup`<p class="medium"><b>A person should review this.</b></p>`}
${graphs}${findings.map((finding, index) => findingCard(finding, index, signals))}
<section class="card"><h2>Members</h2><table><tr>${MEMBER_COLUMNS.map((name) => markup`<th>${name}</th>`)}</tr>${rows}</table>
<ul>${remarksOn(output).map((note) => markup`<li>${note}</li>`)}</ul></section>`;
  return page(title, content);
}
