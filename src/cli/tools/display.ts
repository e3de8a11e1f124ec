import { clip, oneLine } from '../../core/text.ts';
import type { Tool } from '../../core/tool.ts';

/** A longer name pushes its own row out, and not every other. */
const NAME_COLUMN = 64;
const MIN_DESCRIPTION = 30;

export function kindOf({ library }: Tool): string {
  if (!library) return 'built-in';
  return (['command', 'http', 'mcp', 'module'] as const).find((way) => library.definition[way]) ?? 'unbound';
}

export function toolJson(tool: Tool): object {
  const { name, description, ready, readOnly, library } = tool;
  const status = ready ? 'ready' : 'needs_review';
  return { name, description, status, kind: kindOf(tool), read_only: readOnly, file: library?.file ?? null };
}

function noteOn(tool: Tool): string {
  if (!tool.ready) return 'needs review';
  return tool.readOnly ? `${kindOf(tool)}, read-only` : kindOf(tool);
}

/** A line for each tool. In a terminal, descriptions are cut to fit. */
export function toolTable(tools: Tool[]): string {
  const widest = (texts: string[]): number => texts.reduce((most, { length }) => Math.max(most, length), 0);
  const nameWidth = Math.min(NAME_COLUMN, widest(tools.map(({ name }) => name)));
  const noteWidth = widest(tools.map(noteOn));
  return tools
    .map((tool) => {
      const start = `${tool.name.padEnd(nameWidth)}  ${noteOn(tool).padEnd(noteWidth)}  `;
      const room = process.stdout.isTTY ? process.stdout.columns - start.length : Infinity;
      return start + clip(oneLine(tool.description), Math.max(MIN_DESCRIPTION, room));
    })
    .join('\n');
}
