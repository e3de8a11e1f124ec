import { cosine, type Embed } from '../../core/model.ts';
import type { Tool } from '../../core/tool.ts';
import { wordsOf } from '../../tools/word-rank.ts';
import type { ReaderContext, RequiredTool, SearchTools } from '../analysis.ts';
import { type Action, EFFECTS } from './actions.ts';
import { couldServe, fitOf, spell, type Wish } from './fit.ts';
import { has } from './pattern.ts';
import { is, textOf, type Word } from './words.ts';

export interface Need {
  tool: RequiredTool;
  /** The verb in the request that needs it. */
  verb: Word;
  /** The user's library has it. */
  isInLibrary: boolean;
}

const CANDIDATES = 60;
const SAME_MEANING = 0.55;

/** The tools that the request's actions need: a known one where one fits, or else a new one. */
export async function findNeeds(actions: Action[], request: Word[], context: ReaderContext): Promise<Need[]> {
  if (actions.length === 0) return [];
  const apps = await findApps(request, context.searchTools);
  const needs: Need[] = [];
  for (const action of actions) {
    const known = await chooseKnown({ action, request, apps }, context);
    const tool = known ?? (action.isOutside && is(action.verb, 'OPEN') ? propose(action) : undefined);
    if (!tool) continue;
    const { name, description } = tool;
    needs.push({ tool: { name, description }, verb: action.verb, isInLibrary: known?.library !== undefined });
  }
  return needs;
}

async function chooseKnown(wish: Wish, { searchTools, embed }: ReaderContext): Promise<Tool | undefined> {
  const { action, apps } = wish;
  // The agent is handed its input and writes its own answer, so those take no tool.
  const isOwnWork = is(action.verb, 'write', 'make') && !has(action.words, '^ a/an new');
  if (isOwnWork && !action.isOutside && apps.length === 0) return undefined;
  const implied = action.words.some((word) => apps.includes(word)) ? [] : apps;
  const found = await searchTools(spell([action.verb, ...action.words, ...implied]), CANDIDATES);
  const candidates = found
    .map(({ tool }) => tool)
    .filter((tool) => (action.isOutside || tool.library) && couldServe(tool, wish));
  const scored = candidates.flatMap((tool, rank) => {
    const fit = fitOf(tool, wish);
    return fit === undefined ? [] : { tool, score: fit - rank / CANDIDATES };
  });
  const [best] = scored.sort((a, b) => b.score - a.score);
  return best?.tool ?? (embed && nearestInMeaning(candidates, action, embed));
}

/** The well-known apps in a request, and any other word that begins the names of several tools. */
async function findApps(request: Word[], searchTools: SearchTools): Promise<Word[]> {
  const found = await searchTools(textOf(request), 2 * CANDIDATES);
  const names = found.map(({ tool }) => wordsOf(tool.name));
  const isPrefix = (word: Word): boolean => {
    const [stem = ''] = wordsOf(word.text);
    // A maker's name may come first, as in `Acme Books`.
    const depth = is(word, 'CAPITAL') && !is(word, 'MESSAGE', 'PLACE') ? 2 : 1;
    return names.filter((name) => name.slice(0, depth).includes(stem)).length > 2;
  };
  return request.filter(
    (word) => is(word, 'APP') || (is(word, 'OPEN') && !is(word, ...EFFECTS) && isPrefix(word)),
  );
}

/** For an object that goes by another word: a `meeting` may be a tool's `event`. */
async function nearestInMeaning(candidates: Tool[], action: Action, embed: Embed): Promise<Tool | undefined> {
  const few = candidates.slice(0, 5);
  if (few.length === 0) return undefined;
  const [clause, ...vectors] = await embed([
    textOf([action.verb, ...action.words]),
    ...few.map((tool) => tool.description),
  ]);
  const nearness = vectors.map((vector) => (clause ? cosine(clause, vector) : 0));
  const best = Math.max(...nearness);
  return best >= SAME_MEANING ? few[nearness.indexOf(best)] : undefined;
}

/** `Add it to the Orders sheet` gives `add_sheet`, which the user then reviews. */
function propose({ verb, words, object }: Action): RequiredTool {
  const command = verb.text
    .toLowerCase()
    .replace(/(?<!s)s$/, '')
    .replace(/^sent$/, 'send');
  const things = words.filter((word) => word === object || is(word, 'APP', 'PLACE', 'ADDRESS')).slice(0, 3);
  const clause = textOf([verb, ...words.slice(0, words.findLastIndex((word) => is(word, 'OPEN')) + 1)]);
  return {
    name: [...new Set([command, ...things.map(kindOf)])].join('_'),
    description: `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`,
  };
}

/** An address is an argument of the tool, and no part of its name. */
function kindOf({ text }: Word): string {
  if (text.startsWith('#')) return 'channel';
  if (text.includes('@')) return 'email';
  return text.includes('/') ? 'url' : text.toLowerCase();
}
