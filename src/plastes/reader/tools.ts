import type { Tool } from '../../core/tool.ts';
import { wordsOf } from '../../tools/search/word-rank.ts';
import type { RequiredTool, SearchTools } from '../analysis.ts';
import { type Action, EFFECTS } from './actions.ts';
import { find } from './pattern.ts';
import { classesOf, is, textOf, type Word } from './words.ts';

export type Step = Action & { tool?: RequiredTool };

const CANDIDATES = 40;

/** An action on the outside world gets a known tool where one fits, and else a new one that needs review. */
export async function equip(action: Action, request: Word[], search: SearchTools): Promise<Step> {
  const { verb, words, reach } = action;
  if (reach === 'none' || (reach === 'text' && !is(verb, 'FETCH'))) return action;
  const found = await search(spell([verb, ...words]), CANDIDATES);
  const fitting = found.flatMap(({ tool }) => (serves(tool, action) ? tool : []));
  const [said, asked] = [wordsOf(spell(words)), wordsOf(spell(request))];
  // An app is often named once for all that follows, so the rest of the request counts too.
  const weigh = (stem: string): number => (said.includes(stem) ? 2 : asked.includes(stem) ? 1 : -0.5);
  const score = (tool: Tool): number => stemsOfName(tool).reduce((sum, stem) => sum + weigh(stem), 0);
  const [known] = fitting.sort((a, b) => score(b) - score(a));
  if (known) return { ...action, tool: { name: known.name, description: known.description } };
  return reach === 'outside' ? { ...action, tool: propose(action) } : action;
}

/** Search finds tools on the same subject. Only some do the same thing to it, and in the app that is named. */
function serves(tool: Tool, { verb, words, reach }: Action): boolean {
  // A built-in tool's name begins with its verb. An imported one's may not, but its description does.
  const [toolVerb = ''] = (tool.library ? tool.description : tool.name).toLowerCase().split(/[ _]/);
  const isSameEffect = EFFECTS.some((effect) => is(verb, effect) && classesOf(toolVerb).includes(effect));
  if (!isSameEffect && wordsOf(toolVerb)[0] !== wordsOf(verb.text)[0]) return false;
  const apps = wordsOf(spell(words.filter((word) => is(word, 'APP'))));
  const things = wordsOf(spell(thingsIn(words))).filter((stem) => !apps.includes(stem));
  const all = wordsOf(`${tool.name} ${tool.description}`);
  const subject = apps.length > 0 ? all : stemsOfName(tool);
  const isSameThing = subject.some((stem) => (things.length > 0 ? things : apps).includes(stem));
  const isInApp = apps.every((app) => all.includes(app));
  return isSameThing && isInApp && (reach === 'outside' || tool.library !== undefined);
}

/** `Add it to the Orders sheet` gives `add_sheet`. */
function propose({ verb, words }: Action): RequiredTool {
  const command = verb.text.replace(/(?<!s)s$/, '');
  const name = `${command} ${spell(thingsIn(words).slice(0, 3))}`.trim().toLowerCase().replaceAll(' ', '_');
  return { name, description: `${textOf([verb, ...words]).replace(/^./, (first) => first.toUpperCase())}.` };
}

/** What a verb acts on, and where. */
function thingsIn(words: Word[]): Word[] {
  const object = words.slice(0, find(words, 'OPEN/PRONOUN FUNCTION/BREAK/JOIN/PRONOUN/DET')?.end);
  const isObject = (word: Word): boolean => object.includes(word) && !is(word, 'QUOTE', 'GENERIC');
  return words.filter((word) => is(word, 'APP', 'PLACE', 'ADDRESS') || (is(word, 'OPEN') && isObject(word)));
}

/** The words as a tool's description would have them. A file's name or an address is only an argument. */
function spell(words: Word[]): string {
  return words.map(kindOf).join(' ');
}

function kindOf(word: Word): string {
  if (!is(word, 'FILE', 'ADDRESS')) return word.text;
  if (word.text.startsWith('#')) return 'channel';
  return word.text.includes('@') ? 'email' : is(word, 'FILE') ? 'file' : 'url';
}

function stemsOfName({ name }: Tool): string[] {
  return [...new Set(wordsOf(name))].filter((stem) => /^\D/.test(stem));
}
