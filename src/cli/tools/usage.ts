import { table } from '../columns.ts';
import { asText } from '../../core/json.ts';
import { clip, oneLine } from '../../core/text.ts';
import { displayPath } from '../../system/files.ts';
import type { ToolUsage } from '../../tools/review/flagged.ts';
import { listOf } from '../../tools/sources/openapi-schema.ts';
import { parametersOf } from '../../tools/calling/template.ts';
import { wayToRun } from '../../tools/review/describe.ts';
import { toolJson } from './display.ts';

const MAX_DESCRIPTION = 200;

export function usersOf({ usedBy }: ToolUsage): string {
  return [...new Set(usedBy.map(({ name }) => name))].join(', ') || 'no agent';
}

/** All that a reviewer needs to know of a tool. */
export function describeUsage(usage: ToolUsage, cwd: string): string {
  const { name, description, parameters, ready, library } = usage.tool;
  const required = listOf(parameters.required);
  const takes = Object.entries(parametersOf(parameters)).map(
    ([parameter, { type = 'any' }]) =>
      `${parameter}${required.includes(parameter) ? '' : '?'}: ${asText(type)}`,
  );
  const facts = table([
    ['  used by', usersOf(usage)],
    ['  takes', takes.join(', ') || 'no arguments'],
    ['  runs', wayToRun(usage.tool) ?? 'nothing yet'],
    ...(ready ? [] : (usage.standIns ?? [])).map((other) => [
      '  may fit',
      `--use ${other.name}: ${clip(oneLine(other.description), MAX_DESCRIPTION / 2)}`,
    ]),
    ['  library', displayPath(cwd, library.file)],
  ]);
  return `${name} (${ready ? 'ready' : 'needs review'})\n  ${clip(oneLine(description), MAX_DESCRIPTION)}\n${facts}`;
}

export function usageJson({ tool, usedBy, standIns = [] }: ToolUsage): object {
  const suggestions = tool.ready ? [] : standIns.map(({ name, description }) => ({ name, description }));
  return { ...toolJson(tool), parameters: tool.parameters, used_by: usedBy, suggestions };
}
