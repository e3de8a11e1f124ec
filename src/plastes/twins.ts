import type { Tool } from '../core/tool.ts';
import { wordsOf } from '../tools/word-rank.ts';
import type { RequiredTool } from './analysis.ts';
import { fold, splitWords } from './names.ts';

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
  const stems = wordsOf(splitWords(text).join(' ')).filter((stem) => !/^\d+$/.test(stem));
  return new Set(stems.map((stem) => SAME_ACT.find((verbs) => verbs.includes(stem))?.[0] ?? stem));
}

/** Whether a tool's name and description hold every key word of a text. */
function says({ name, description }: RequiredTool, text: string): boolean {
  const said = keyWords(`${name} ${description}`);
  return [...keyWords(text)].every((word) => said.has(word));
}

function actOf({ name }: RequiredTool): string | undefined {
  return [...keyWords(name)].find((word) => SAME_ACT.some(([verb]) => verb === word));
}

function isTwin(wanted: RequiredTool, tool: Tool): boolean {
  const [wantedAct, act] = [actOf(wanted), actOf(tool)];
  if (wantedAct && act && wantedAct !== act) return false;
  const meaning = [...keyWords(wanted.description)];
  if (meaning.length >= TELLING_WORDS && meaning.join() === [...keyWords(tool.description)].join())
    return true;
  const services = wanted.description.match(SERVICE_NAME) ?? [];
  const areNamed = keyWords(wanted.name).size > 0 && keyWords(tool.name).size > 0;
  return areNamed && says(tool, [wanted.name, ...services].join(' ')) && says(wanted, tool.name);
}

/**
 * The known tool that a wanted one is, under another name. It errs towards none: a needless entry gets
 * reviewed, while a wrong tool would run.
 */
export function findTwin(wanted: RequiredTool, known: Tool[]): Tool | undefined {
  const folded = fold(wanted.name);
  const respelled = known.find(({ name }) => fold(name) === folded);
  if (respelled) return respelled;
  const twins = known.filter((tool) => isTwin(wanted, tool));
  return twins.length === 1 ? twins[0] : undefined;
}
