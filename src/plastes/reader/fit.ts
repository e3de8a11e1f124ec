import type { Tool } from '../../core/tool.ts';
import { wordsOf } from '../../tools/word-rank.ts';
import { type Action, EFFECTS } from './actions.ts';
import { classesOf, is, type Word } from './words.ts';

/** An action, in the request that it came from. */
export interface Wish {
  action: Action;
  request: Word[];
  /** The words of the request that name an app. */
  apps: Word[];
}

/** Search finds tools on the same subject. Only some do the same thing to it, and in the app that is named. */
export function couldServe(tool: Tool, { action, apps }: Wish): boolean {
  const words = [verbOf(tool), ...tool.name.toLowerCase().split(/[^a-z]+/)];
  const effect = words.flatMap(classesOf).find((name) => EFFECTS.includes(name));
  const isSameEffect = hasSameVerb(tool, action) || (effect !== undefined && effect === action.effect);
  const named = apps.filter((app) => action.words.includes(app));
  return (
    isSameEffect && (named.length === 0 || count(wordsOf(`${tool.name} ${tool.description}`), named) > 0)
  );
}

/** How well a tool's words fit an action's. Absent when it does not act on the same thing. */
export function fitOf(tool: Tool, { action, request, apps }: Wish): number | undefined {
  const inName = subjectOf(tool, tool.name);
  const inAll = subjectOf(tool, `${tool.name} ${tool.description}`);
  const things = action.words.filter((word) => !apps.includes(word));
  const object = things.filter((word) => word === action.object);
  const namesApp = things.length < action.words.length;
  // An app is often named once, for all that follows.
  const isInApp = count(inAll, apps) > 0;
  const lastApp = apps.filter((app) => request.indexOf(app) < request.indexOf(action.verb)).slice(-1);

  // Whatever is sent through an app is a message.
  const isMessage =
    namesApp && inAll.includes('messag') && is(action.verb, 'send', 'post', 'notify', 'ping', 'alert');
  if (count(inAll, things) === 0 && !isMessage) return undefined;
  const mentioned = count(inName, request);
  if (!isInApp && count(inName, object) === 0 && mentioned < Math.min(2, inName.length)) return undefined;

  const evidence: [weight: number, amount: number | boolean][] = [
    [3, isInApp],
    [0.5, count(inAll, lastApp) > 0],
    [1, hasSameVerb(tool, action)],
    [1.5, count(inName, object) > 0],
    [1, count(inAll, object) > 0],
    [1, count(inName, action.words)],
    [0.5, count(inAll, action.words)],
    [-0.75, inName.length - mentioned],
    [-0.2, inAll.length - count(inAll, request)],
  ];
  return evidence.reduce((sum, [weight, amount]) => sum + weight * Number(amount), 0);
}

/** The words as a tool's description would have them: it speaks of a `file`, never of `notes.md`. */
export function spell(words: Word[]): string {
  return words.map((word) => (is(word, 'FILE') ? 'file' : word.text)).join(' ');
}

function verbOf(tool: Tool): string {
  return tool.description.toLowerCase().split(' ')[0] ?? '';
}

function hasSameVerb(tool: Tool, action: Action): boolean {
  return count(wordsOf(verbOf(tool)), [action.verb]) > 0;
}

/** The stems that say what a tool is about: not its verb, nor a version number. */
function subjectOf(tool: Tool, text: string): string[] {
  const [verb] = wordsOf(verbOf(tool));
  return [...new Set(wordsOf(text))].filter(
    (stem) => /^\D/.test(stem) && !(verb && stem.startsWith(verb)) && stem !== 'all',
  );
}

/** How many of the stems are among the words. */
function count(stems: string[], words: Word[]): number {
  const theirs = wordsOf(spell(words));
  return stems.filter((stem) => theirs.includes(stem)).length;
}
