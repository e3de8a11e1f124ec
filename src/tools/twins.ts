import type { Tool, ToolDefinition } from '../core/tool.ts';
import { actionOf } from './actions.ts';
import { wordsOf } from './word-rank.ts';

/** The existing tool that a new one would duplicate, if there is one. */
export type TwinFinder = (name: string, definition: ToolDefinition) => Tool | undefined;

interface Profile {
  name: Set<string>;
  description: Set<string>;
  /** What it runs. Absent for a tool that is only described, and for a built-in one. */
  target?: string;
}

/** The share of their words that two descriptions must have in common, when the names already agree. */
const MIN_OVERLAP = 0.6;

function targetOf(name: string, { command, http, mcp, module }: ToolDefinition): string | undefined {
  if (mcp)
    return JSON.stringify([
      'url' in mcp ? mcp.url : [mcp.command, mcp.args ?? [], mcp.env ?? {}],
      mcp.tool ?? name,
    ]);
  if (!http) return JSON.stringify(command ?? module);
  const url = http.url.replace(/^\$\{\w+:-([^}]*)\}/, '$1').replace(/(?<!\$)\{[^{}]*\}/g, '{}');
  return `${http.method?.toUpperCase() ?? (http.body === undefined ? 'GET' : 'POST')} ${url}`;
}

function profileOf(name: string, definition: ToolDefinition): Profile {
  const meaning = (text: string): Set<string> => new Set(wordsOf(text).map((word) => actionOf(word) ?? word));
  return {
    name: meaning(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')),
    description: meaning(definition.description),
    target: targetOf(name, definition),
  };
}

const keyOf = (words: Set<string>): string => [...words].sort().join(' ');

/** Twins have one of these in common, which spares comparing every pair. */
function keysOf({ name, description, target }: Profile): string[] {
  return [
    ...(target ? [`target ${target}`] : []),
    `description ${keyOf(description)}`,
    `name ${keyOf(name)}`,
  ];
}

function namesMore(one: Profile, other: Profile): boolean {
  return [...one.name].some((word) => !other.name.has(word) && !other.description.has(word));
}

function areTwins(a: Profile, b: Profile): boolean {
  if (a.target && b.target) return a.target === b.target;
  const shared = [...a.description].filter((word) => b.description.has(word)).length;
  const overlap = shared / (a.description.size + b.description.size - shared);
  if (keyOf(a.name) === keyOf(b.name)) return overlap >= MIN_OVERLAP;
  // "Create a ticket" describes both jira_create and zendesk_create, and only their names tell them apart.
  return overlap === 1 && !(namesMore(a, b) && namesMore(b, a));
}

/** Two tools that can run are twins when they run the same thing. Any others, when they say the same. */
export function createTwinFinder(tools: Tool[]): TwinFinder {
  const byKey = new Map<string, { tool: Tool; profile: Profile }[]>();
  for (const tool of tools) {
    const profile = profileOf(tool.name, tool.library?.definition ?? { description: tool.description });
    for (const key of keysOf(profile)) {
      const alike = byKey.get(key) ?? [];
      alike.push({ tool, profile });
      byKey.set(key, alike);
    }
  }
  return (name, definition) => {
    const wanted = profileOf(name, definition);
    return keysOf(wanted)
      .flatMap((key) => byKey.get(key) ?? [])
      .find(({ profile }) => areTwins(wanted, profile))?.tool;
  };
}
