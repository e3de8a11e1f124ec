import { MusterError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { Candidate, ToolSource } from './source.ts';

function candidateOf(item: unknown, position: number, origin: string): Candidate {
  // OpenAI nests a tool under `function`, and Anthropic and MCP each have a name of their own for its parameters.
  const entry = isObject(item) && isObject(item.function) ? item.function : item;
  if (!isObject(entry) || typeof entry.name !== 'string' || !entry.name.trim()) {
    throw new MusterError('invalid_file', `Item ${position} of ${origin} has no name.`, {
      hint: 'Write each item as { "name": "…", "description": "…" }.',
    });
  }
  const name = entry.name.trim();
  const description = (typeof entry.description === 'string' && entry.description.trim()) || name;
  const parameters = [entry.parameters, entry.input_schema, entry.inputSchema].find(isObject);
  return { name, definition: { description, parameters, status: 'needs_review' } };
}

/** A list only describes its tools, so each needs review before it can run. */
export function toolsOfList(items: unknown[], origin: string): ToolSource {
  return {
    kind: 'list',
    candidates: items.map((item, index) => candidateOf(item, index + 1, origin)),
    unusable: [],
  };
}
