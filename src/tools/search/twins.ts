import type { Tool, ToolDefinition } from '../../core/tool.ts';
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
/** A description of fewer words, such as "Create a ticket", fits the tools of many services. */
const TELLING_WORDS = 4;
const SERVICE_NAME = /(?<=[\p{L},] )\p{Lu}\p{L}+/gu;

/** Narrower than the search's groups: `list_orders` should be found for "find an order", but is not its twin. */
const SAME_ACT = [
  'get fetch find look lookup retrieve read load',
  'send post',
  'create add make new insert append',
  'update edit modify change',
  'delete remove',
  'search query',
  'run execute',
].map((verbs) => wordsOf(verbs));

/** The stems that carry a text's meaning, with one verb standing for all of its kind. */
export function keyWords(text: string): Set<string> {
  const stems = wordsOf(text.replace(/(?<=\p{Ll}{2})(?=\p{Lu})/gu, ' '));
  return new Set(stems.map((stem) => SAME_ACT.find((verbs) => verbs.includes(stem))?.[0] ?? stem));
}

/** `./server.js` and `server.js` are one file. */
function plainly(words: string[] = []): string[] {
  return words.map((word) => word.replace(/^\.[/\\]/, ''));
}

function targetOf(name: string, { command, http, mcp, module }: ToolDefinition): string | undefined {
  if (mcp)
    return JSON.stringify([
      'url' in mcp ? mcp.url : [mcp.command, plainly(mcp.args), mcp.env ?? {}],
      mcp.tool ?? name,
    ]);
  if (!http) return JSON.stringify(command ?? module);
  const url = http.url.replace(/^\$\{\w+:-([^}]*)\}/, '$1').replace(/(?<!\$)\{[^{}]*\}/g, '{}');
  return `${http.method?.toUpperCase() ?? (http.body === undefined ? 'GET' : 'POST')} ${url}`;
}

function profileOf(name: string, definition: ToolDefinition): Profile {
  return {
    name: keyWords(name),
    description: keyWords(definition.description),
    target: targetOf(name, definition),
  };
}

function profileOfTool({ name, description, library }: Tool): Profile {
  return profileOf(name, library?.definition ?? { description });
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

/** A version or an id in a generated name says nothing of what the tool does. */
function says({ name, description }: Profile, words: Set<string>): boolean {
  return [...words].every((word) => /^\d+$/.test(word) || name.has(word) || description.has(word));
}

function areTwins(a: Profile, b: Profile): boolean {
  if (a.target && b.target) return a.target === b.target;
  const shared = [...a.description].filter((word) => b.description.has(word)).length;
  const overlap = shared / (a.description.size + b.description.size - shared);
  if (keyOf(a.name) === keyOf(b.name)) return overlap >= MIN_OVERLAP;
  // "Create a ticket" describes both jira_create and zendesk_create, and only their names tell them apart.
  return overlap === 1 && (says(a, b.name) || says(b, a.name));
}

/** Two tools that can run are twins when they run the same thing. Any others, when they say the same. */
export function createTwinFinder(tools: Tool[]): TwinFinder {
  const byKey = new Map<string, { tool: Tool; profile: Profile }[]>();
  for (const tool of tools) {
    const profile = profileOfTool(tool);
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

function actOf({ name }: Profile): string | undefined {
  return [...name].find((word) => SAME_ACT.some(([verb]) => verb === word));
}

/**
 * The known tool that is meant by a wish for one. A wish may be no more than a name, so names count for more here.
 * It errs towards none: a needless entry gets reviewed, while a wrong tool would run.
 */
export function findWished(
  { name, description }: Pick<Tool, 'name' | 'description'>,
  known: Tool[],
): Tool | undefined {
  const wish = profileOf(name, { description });
  const named = keyWords([name, ...(description.match(SERVICE_NAME) ?? [])].join(' '));
  const twins = known.filter((tool) => {
    const profile = profileOfTool(tool);
    const [wishedAct, act] = [actOf(wish), actOf(profile)];
    if (wishedAct && act && wishedAct !== act) return false;
    if (wish.description.size >= TELLING_WORDS && keyOf(wish.description) === keyOf(profile.description))
      return true;
    if (wish.name.size === 0 || profile.name.size === 0) return false;
    return says(profile, named) && (says(wish, profile.name) || areTwins(wish, profile));
  });
  return twins.length === 1 ? twins[0] : undefined;
}
