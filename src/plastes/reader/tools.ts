import { cosine, type Embed } from '../../core/model.ts';
import type { Tool } from '../../core/tool.ts';
import { wordsOf } from '../../tools/word-rank.ts';
import type { ReaderContext, RequiredTool, SearchTools } from '../analysis.ts';
import { type Action, EFFECTS, findActions } from './actions.ts';
import { classesOf, is, type Sentence, textOf, type Word } from './words.ts';

export interface Need {
  tool: RequiredTool;
  /** The verb in the request that needs it. */
  verb: Word;
}

const CANDIDATES = 60;
const SAME_MEANING = 0.55;

/** The tools that the request's actions need: a known one where one fits, or else a new one. */
export async function findNeeds(
  sentences: Sentence[],
  { searchTools, embed }: ReaderContext,
): Promise<Need[]> {
  const request = sentences.flat();
  const actions = sentences.flatMap(findActions);
  if (actions.length === 0) return [];
  const apps = await findApps(request, searchTools);
  const needs: Need[] = [];
  for (const action of actions) {
    const implied = action.words.some((word) => apps.includes(word)) ? [] : apps;
    const found = await searchTools(textOf([action.verb, ...action.words, ...implied]), CANDIDATES);
    const candidates = found
      .map(({ tool }) => tool)
      // The agent is handed its input and writes its own answer, so those take no tool.
      .filter(
        (tool) =>
          action.isOutside || (tool.library && (apps.length > 0 || !is(action.verb, 'write', 'make'))),
      )
      .filter(
        (tool) =>
          hasEffect(tool, action) &&
          isInApps(
            tool,
            apps.filter((app) => action.words.includes(app)),
          ),
      );
    const [known] = candidates
      .map((tool, rank) => ({ tool, fit: fitOf(tool, action, request, apps), rank }))
      .filter(({ fit }) => fit > 0)
      .sort((a, b) => b.fit - a.fit - (b.rank - a.rank) / CANDIDATES);
    const tool =
      known?.tool ??
      (embed && (await nearestInMeaning(candidates, action, embed))) ??
      (action.isOutside && is(action.verb, 'OPEN') ? propose(action) : undefined);
    if (tool) needs.push({ tool: { name: tool.name, description: tool.description }, verb: action.verb });
  }
  return needs;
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

function verbOf(tool: Tool): string {
  return tool.description.toLowerCase().split(' ')[0] ?? '';
}

/** Search finds tools on the same subject. Only some of them do the same thing to it. */
function hasEffect(tool: Tool, action: Action): boolean {
  const words = [verbOf(tool), ...tool.name.toLowerCase().split(/[^a-z]+/)];
  const effect = words.flatMap(classesOf).find((name) => EFFECTS.includes(name));
  return (
    shared(wordsOf(verbOf(tool)), [action.verb]) > 0 || (effect !== undefined && effect === action.effect)
  );
}

function isInApps(tool: Tool, apps: Word[]): boolean {
  return apps.length === 0 || shared(wordsOf(`${tool.name} ${tool.description}`), apps) > 0;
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

/** How well a tool's words fit the action's. Zero when it does not act on the same thing. */
function fitOf(tool: Tool, action: Action, request: Word[], apps: Word[]): number {
  const verb = verbOf(tool);
  const isSameVerb = shared(wordsOf(verb), [action.verb]) > 0;
  const named = subjectOf(tool.name, verb);
  const all = [...new Set([...named, ...subjectOf(tool.description, verb)])];
  // An app is often named once, for all that follows.
  const own = apps.filter((app) => action.words.includes(app));
  const earlier = apps.filter((app) => request.indexOf(app) < request.indexOf(action.verb));
  const isInApp = shared(all, own.length > 0 ? own : apps) > 0;

  const things = action.words.filter((word) => !apps.includes(word));
  if (
    shared(all, things) === 0 &&
    !(own.length > 0 && all.includes('messag') && is(action.verb, 'send', 'post', 'notify', 'ping', 'alert'))
  )
    return 0;

  const object = action.object && !apps.includes(action.object) ? [action.object] : [];
  if (!isInApp && shared(named, object) === 0 && shared(named, request) < Math.min(2, named.length)) return 0;
  const unmentioned = named.length - shared(named, request);
  return Math.max(
    0.1,
    4 +
      (isInApp ? 3 : 0) +
      Math.min(1, shared(all, earlier.slice(-1))) / 2 +
      (isSameVerb ? 0.5 : 0) +
      shared(named, action.words) +
      shared(all, action.words) / 2 +
      1.5 * Math.min(1, shared(named, object)) +
      Math.min(1, shared(all, object)) -
      0.75 * unmentioned,
  );
}

/** The stems that say what a tool is about: not its verb, nor a version number. */
function subjectOf(text: string, verb: string): string[] {
  const [verbStem = verb] = wordsOf(verb);
  return [...new Set(wordsOf(text))].filter(
    (stem) => /^\D/.test(stem) && !stem.startsWith(verbStem) && stem !== 'all',
  );
}

/** How many of the stems are among the words. */
function shared(stems: string[], words: Word[]): number {
  const theirs = wordsOf(textOf(words));
  return stems.filter((stem) => theirs.includes(stem)).length;
}

/** `Add it to the Orders sheet` gives `add_sheet`, which the user then reviews. */
function propose({ verb, words, object }: Action): RequiredTool {
  const places = words.filter((word) => is(word, 'APP', 'PLACE', 'ADDRESS')).slice(0, 2);
  const parts = [verb, ...(object && !places.includes(object) ? [object] : []), ...places].map(({ text }) => {
    if (text.startsWith('#')) return 'channel';
    if (text.includes('@')) return 'email';
    return text.includes('/') ? 'url' : text.toLowerCase();
  });
  const clause = textOf([verb, ...words.slice(0, words.findLastIndex((word) => is(word, 'OPEN')) + 1)]);
  return {
    name: [...new Set(parts)].join('_'),
    description: `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`,
  };
}
