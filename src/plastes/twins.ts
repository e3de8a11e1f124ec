import { stemmer } from 'stemmer';
import type { Tool } from '../core/tool.ts';
import type { RequiredTool } from './analysis.ts';
import { fold, splitWords } from './names.ts';

const FILLER = new Set(
  'a agent all an and any as at by each for from given in into is it its of on one or that the this to tool up with'.split(
    ' ',
  ),
);

/** Verbs that tool names use for one act. */
const SAME_ACT = [
  'get fetch find look lookup retrieve read load',
  'send post',
  'create add make new insert append',
  'update edit modify change',
  'delete remove',
  'search query',
  'run execute',
].map((verbs) => verbs.split(' ').map(stemmer));

/** The stems that carry a text's meaning, with one verb standing for all of its kind. */
export function keyWords(text: string): Set<string> {
  const stems = splitWords(text)
    .filter((word) => !FILLER.has(word) && !/^\d+$/.test(word))
    .map(stemmer);
  return new Set(stems.map((stem) => SAME_ACT.find((verbs) => verbs.includes(stem))?.[0] ?? stem));
}

/** Whether all that one tool's name says is also said of the other. */
function covers(tool: RequiredTool, other: RequiredTool): boolean {
  const said = keyWords(`${tool.name} ${tool.description}`);
  const named = [...keyWords(other.name)];
  return named.length > 0 && named.every((word) => said.has(word));
}

function actOf({ name }: RequiredTool): string | undefined {
  return [...keyWords(name)].find((word) => SAME_ACT.some(([verb]) => verb === word));
}

function isTwin(a: RequiredTool, b: RequiredTool): boolean {
  const [actOfA, actOfB] = [actOf(a), actOf(b)];
  if (actOfA && actOfB && actOfA !== actOfB) return false;
  const meaning = ({ description }: RequiredTool): string[] => [...keyWords(description)];
  const sameDescription = meaning(a).length > 1 && meaning(a).join() === meaning(b).join();
  return sameDescription || (covers(a, b) && covers(b, a));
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
