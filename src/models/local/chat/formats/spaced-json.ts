import type { JsonObject } from '../../../../core/json.ts';
import type { ToolInfo } from '../../../../core/tool.ts';

/** JSON as Python writes it, and so as models met it in training: one line, with a space after `,` and `:`. */
export function spacedJson(value: unknown): string {
  return JSON.stringify(value, null, 1)
    .replace(/(?<=[[{])\n *|\n *(?=[\]}])/g, '')
    .replace(/\n */g, ' ');
}

export function functionJson({ name, description, parameters }: ToolInfo): JsonObject {
  return { type: 'function', function: { name, description, parameters } };
}
