import type { Figure } from '../core/findings.ts';
import { clip, compareText } from '../core/text.ts';
import { markup, type Markup } from '../core/markup.ts';

const [NODE_WIDTH, NODE_HEIGHT] = [170, 26];
/** As many as fit a node in a wide font. */
const MAX_LABEL_LENGTH = 22;
const [COLUMN_STEP, ROW_STEP] = [NODE_WIDTH + 50, NODE_HEIGHT + 12];

/** With more, it would be too small to read, so it scrolls, and is listed too. */
const MAX_FITTED_COLUMNS = 4;

type Edge = [from: string, to: string];

/** Nodes by their distance from those that nothing points to. A circle is entered at its first node. */
function columnsOf(edges: Edge[]): string[][] {
  const left = new Set(edges.flat().sort(compareText));
  const columns: string[][] = [];
  while (left.size > 0) {
    const waiting = new Set(edges.filter(([from, to]) => from !== to && left.has(from)).map(([, to]) => to));
    const free = [...left].filter((node) => !waiting.has(node));
    const column = free.length > 0 ? free : [...left].slice(0, 1);
    for (const node of column) left.delete(node);
    columns.push(column);
  }
  return columns;
}

/** For a narrow screen, on which the drawing would be too small to read. */
function listEdges(nodes: string[], edges: Edge[], marked: string | undefined): Markup {
  const named = (node: string): Markup =>
    node === marked ? markup`<b class="suspect">${node}</b>` : markup`${node}`;
  const rows = nodes.map((node) => {
    const targets = edges.flatMap(([from, to]) => (from === node ? named(to) : []));
    const listed = targets.map((target, index) => markup`${index > 0 && ', '}${target}`);
    return targets.length > 0 && markup`<li><b>${named(node)}</b> → ${listed}</li>`;
  });
  return markup`<ul class="edges">${rows}</ul>`;
}

export function drawGraph({ title, edges }: Figure & { type: 'graph' }, marked: string | undefined): Markup {
  const columns = columnsOf(edges);
  if (columns.length === 0) return markup``;
  const height = Math.max(...columns.map((column) => column.length)) * ROW_STEP;
  const width = (columns.length - 1) * COLUMN_STEP + NODE_WIDTH + 4;
  const places = new Map(
    columns.flatMap((column, across) =>
      column.map((node, down) => {
        const y = (height - column.length * ROW_STEP) / 2 + (down + 0.5) * ROW_STEP;
        return [node, { x: across * COLUMN_STEP + 2, y }] as const;
      }),
    ),
  );

  const lines = edges.map(([from, to]) => {
    const [a, b] = [places.get(from), places.get(to)];
    if (!a || !b || a === b) return false;
    const start = a.x + NODE_WIDTH;
    return markup`<path class="${to === marked ? 'marker' : 'axis'}"
      d="M${start} ${a.y}C${start + 30} ${a.y} ${b.x - 30} ${b.y} ${b.x} ${b.y}m-6 -3l6 3l-6 3"/>`;
  });
  const boxes = Array.from(
    places,
    ([node, { x, y }]) =>
      markup`<g class="${node === marked ? 'node suspect' : 'node'}"><title>${node}</title>
      <rect x="${x}" y="${y - NODE_HEIGHT / 2}" width="${NODE_WIDTH}" height="${NODE_HEIGHT}" rx="6"/>
      <text x="${x + NODE_WIDTH / 2}" y="${y + 4}" text-anchor="middle">${clip(node, MAX_LABEL_LENGTH)}</text></g>`,
  );
  const caption = marked && places.has(marked) ? `${title}, with ${marked} marked` : title;
  return markup`<figure class="card graph${columns.length > MAX_FITTED_COLUMNS && ' wide'}"><figcaption>${caption}</figcaption>
    <div class="drawn" tabindex="0" role="img" aria-label="${caption}"><svg viewBox="0 0 ${width} ${height}" width="${width}">${lines}${boxes}</svg></div>
    ${listEdges(columns.flat(), edges, marked)}</figure>`;
}
