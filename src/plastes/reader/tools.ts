import type { Tool } from '../../core/tool.ts';
import type { RequiredTool, SearchTools } from '../analysis.ts';
import { splitWords } from '../names.ts';
import { find, has, type Pattern, surrounds, trimTo } from './pattern.ts';
import { baseForms, classesOf, is, type Sentence, textOf, type Word } from './words.ts';

/** Something that the request wants done, which may take a tool. */
interface Action {
  effect: string | undefined;
  words: Word[];
  /** What the verb acts on. */
  object: Word[];
}

export interface Need {
  tool: RequiredTool;
  /** The word of the request where the need begins. */
  at: Word | undefined;
}

const EFFECTS = ['REMOVE', 'CHANGE', 'FETCH', 'ADD'];
const CANDIDATES = 40;
/** Where a verb begins a clause of its own. */
const COMMAND: Pattern[] = ['^/BREAK/JOIN/DIVIDER/MODAL/to/that/which/please/also/first/next/finally/else/otherwise ADVERB? _', 'OPEN/it _ DET/all'];
/** Things are read without a verb: `for each lead in the CRM`. */
const IMPLIED_FETCH: Pattern[] = ['_ each/every/all', '_ me all'];
/** The action reaches outside the conversation. */
const OUTSIDE: Pattern[] = ['APP/ADDRESS', 'to/in/into/from/on/at/via DET? OPEN? OPEN? PLACE', '^ FETCH/REMOVE/CHANGE DET? OPEN? PLACE', '^ send/sends DET? OPEN? email/sms/text/notification', '^ email/emails/text/texts/notify/notifies/ping DET/me/them/it'];

/** The tools that the request's actions need: a known one where one fits, or else a new one. */
export async function findNeeds(sentences: Sentence[], searchTools: SearchTools): Promise<Need[]> {
  const request = sentences.flat();
  const needs: Need[] = [];
  for (const action of sentences.flatMap(findActions)) {
    const isOutside = has(action.words, ...OUTSIDE);
    const known = await chooseKnown(action, request, searchTools);
    // The agent is handed its input, so a built-in tool is for when the request points somewhere else.
    const tool = known && (known.library || isOutside) ? known : isOutside && action.effect ? propose(action) : undefined;
    if (tool) needs.push({ tool: { name: tool.name, description: tool.description }, at: action.words[0] });
  }
  return needs;
}

function findActions(sentence: Sentence): Action[] {
  const starts = sentence.flatMap((word, at) => {
    const span = { start: at, end: at + 1 };
    if (is(word, 'for', 'give') && surrounds(sentence, span, ...IMPLIED_FETCH)) return { at, effect: 'FETCH' };
    const effect = EFFECTS.find((name) => is(word, name));
    const isVerb = (effect !== undefined || (is(word, 'VERB') && is(word, 'OPEN'))) && surrounds(sentence, span, ...COMMAND);
    return isVerb || is(word, 'IF') ? { at, effect } : [];
  });
  return starts
    .map(({ at, effect }, index) => {
      const words = sentence.slice(at, starts[index + 1]?.at);
      const rest = trimTo(words.slice(1), (word) => is(word, 'OPEN'));
      return { effect, words, object: rest.slice(0, find(rest, 'FUNCTION/BREAK/PRONOUN/using')?.start) };
    })
    .filter(({ words }) => !is(words[0], 'IF'));
}

async function chooseKnown(action: Action, request: Word[], searchTools: SearchTools): Promise<Tool | undefined> {
  // An app is often named once, for all that follows.
  const apps = has(action.words, 'APP') ? [] : request.filter((word) => is(word, 'APP'));
  const found = await searchTools(textOf([...action.words, ...apps]), CANDIDATES);
  const fitting = found
    .map(({ tool }, rank) => ({ tool, fit: fitOf(tool, action, request) - rank / CANDIDATES }))
    .filter(({ fit }) => fit > 0);
  return fitting.sort((a, b) => b.fit - a.fit)[0]?.tool;
}

/** Search finds tools on the same subject. This tells apart the one that does the same thing to the same object. */
function fitOf(tool: Tool, action: Action, request: Word[]): number {
  const name = [...new Set(splitWords(tool.name))].filter((word) => !/\d/.test(word) || word.length > 1);
  const description = splitWords(tool.description);
  const effect = effectOf(description.slice(0, 1)) ?? effectOf(name);
  const isSameVerb = shares([...name, ...description.slice(0, 1)], action.words.slice(0, 1)) > 0;
  if (!isSameVerb && (effect === undefined || effect !== action.effect)) return 0;

  const all = [...name, ...description];
  const apps = action.words.filter((word) => is(word, 'APP'));
  if (apps.length > 0 && shares(all, apps) === 0) return 0;
  const things = name.filter((word) => !classesOf(word).includes('FUNCTION') && !isVerbOf(word, description));
  const inClause = shares(things, action.words.slice(1));
  const inRequest = shares(things, request);
  if (inClause === 0 || inRequest < Math.min(2, things.length)) return 0;
  return 1 + inClause + inRequest + 2 * shares(things, action.object.slice(-1)) - 0.5 * (things.length - inRequest);
}

function isVerbOf(word: string, description: string[]): boolean {
  const [verb = ''] = description;
  return baseForms(verb).some((form) => word.startsWith(form)) || ['create', 'get', 'list'].includes(word);
}

function effectOf(words: string[]): string | undefined {
  return words.flatMap(classesOf).find((name) => EFFECTS.includes(name));
}

/** How many of a tool's words are among the request's, in any inflection. */
function shares(toolWords: string[], words: Word[]): number {
  const forms = new Set(words.flatMap((word) => splitWords(word.text)).flatMap(baseForms));
  return toolWords.filter((word) => baseForms(word).some((form) => forms.has(form))).length;
}

function propose({ words, object }: Action): RequiredTool {
  const place = words.slice(1).filter((word) => is(word, 'APP', 'PLACE', 'ADDRESS'));
  const kinds = place.map((word) => (is(word, 'ADDRESS') ? kindOfAddress(word.text) : word.text));
  const verb = is(words[0], 'OPEN') ? (words[0]?.text ?? '') : 'get';
  const parts = [verb, ...object.filter((word) => !is(word, 'ADDRESS')).slice(-1).map(({ text }) => text), ...kinds.slice(0, 2)];
  return {
    name: [...new Set(parts.flatMap(splitWords))].join('_'),
    description: textOf(trimTo(words, (word) => is(word, 'OPEN', 'for'))),
  };
}

function kindOfAddress(address: string): string {
  if (address.startsWith('#')) return 'channel';
  return address.includes('@') ? 'email' : 'url';
}
