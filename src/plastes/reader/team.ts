import type { When } from '../../core/agent-config.ts';
import { clip } from '../../core/text.ts';
import type { Shape } from '../analysis.ts';

import { find, has, type Pattern, splitAt } from './pattern.ts';
import { couldBeAgent, findPhrases, fits, isPerson, type Phrase, titleCase } from './phrases.ts';
import { asBareList } from './rosters.ts';
import { readTopics } from './topics.ts';
import { is, type Sentence, textOf, type Word } from './words.ts';

/** How the work is shared out. */
export interface Team {
  shape: Shape;
  members: Member[];
  /** Capitals, a literal or a long list show the members. Otherwise the reading may be no more than a turn of phrase. */
  isEvident?: boolean;
  /** The sentences that are about no member in particular. */
  shared: Sentence[];
  assumptions: string[];
  /** Assumptions that may well be misreadings. */
  doubts?: string[];
}

export interface Member {
  name: string;
  description: string;
  /** The parts of the request that speak of it. */
  clauses: Word[][];
  when?: When;
}

const PANEL: Pattern[] = [
  'independently',
  'independent OPEN? ROLE/opinions/reviews/views/judges/critics/assessments/checks',
  'a OPEN? panel/jury BREAK/DIVIDER/of/that/with/where/to',
  'in parallel',
  'VALUE/several/separate/different/multiple/their OPEN? opinions/perspectives/viewpoints/verdicts',
  'each … own opinion/view/verdict/assessment',
];
const SEQUENCE: Pattern[] = [
  '^/a/OPEN pipeline :/that/where/with/of',
  'VALUE/in stages',
  'two-stage/three-stage/four-stage',
  'in sequence',
  'CAPITAL ARROW CAPITAL ARROW CAPITAL',
  'one after another/the',
];
const CHOICE: Pattern = 'if/otherwise/else/depending/unless/either/whether/route/routes/rest/there/?';
const COUNTS = ['two', 'three', 'four', 'five', 'six', 'seven'];

/** Independent opinions on one input. With no members, the request does not say whose. */
export function readPanel(sentences: Sentence[]): Team | undefined {
  const words = sentences.flat();
  if (!has(words, ...PANEL) || has(words, 'otherwise/else/route/routes')) return undefined;
  const team: Team = { shape: 'panel', members: [], shared: sentences, assumptions: [] };
  const actors = sentences.flatMap(findPhrases).filter(isActor);
  const names = new Set(actors.length > 1 ? actors.map(({ name }) => name) : listedViews(sentences));
  const count =
    COUNTS.findIndex((number) => has(words, `${number} OPEN? OPEN? ROLE/opinions/judges/critics`)) + 2;
  if (names.size < 2 && count < 2) return has(words, 'panel/jury/opinions') ? team : undefined;
  if (names.size < 2) {
    names.clear();
    for (let seat = 1; seat <= count; seat++) names.add(`Reviewer ${seat}`);
    team.assumptions.push(
      `The request does not say how the ${count} members differ, so they get the same brief.`,
    );
  }
  team.members = [...names].map((name) => ({
    name,
    description: `Gives its own opinion as ${name}.`,
    clauses: sentences,
  }));
  return team;
}

/** Fixed stages, each by an agent of its own. `Do this, then that` is one agent's steps, and no sequence. */
export function readSequence(sentences: Sentence[]): Team | undefined {
  const words = sentences.flat();
  const isAnnounced = has(words, ...SEQUENCE);
  if (!isAnnounced && (has(words, CHOICE, 'when … when') || !has(words, 'then/finally/afterwards')))
    return undefined;
  const actors = sentences.flatMap(findPhrases).filter(isActor);
  const announcement = new Set(words.slice(0, isAnnounced ? (find(words, ':')?.end ?? 0) : 0));
  const parts = sentences
    .map((sentence) => sentence.filter((word) => !announcement.has(word)))
    .flatMap((sentence) =>
      splitAt(sentence, (word) => is(word, 'then', 'finally', 'afterwards', ';', ',', 'ARROW')),
    )
    .filter((part) => has(part, 'OPEN') && !has(part, ...SEQUENCE));

  const members: Member[] = [];
  for (const part of parts) {
    // With nobody named, a stage is named for its verb.
    const isStage =
      (isAnnounced && actors.length < 2) ||
      has(part, '^ JOIN? DET? one/another/second/third/last agent OPEN');
    const verb = part.find(
      (word) => is(word, 'OPEN') && !is(word, 'ROLE', 'VALUE', 'step', 'stage', 'second', 'third'),
    );
    const name =
      actors.find((actor) => actor.words.some((word) => part.includes(word)))?.name ??
      (isStage ? verb?.text : undefined);
    if (name)
      members.push({
        name: titleCase(name),
        description: `Does one stage: ${clip(textOf(part), 120)}`,
        clauses: [part],
      });
    else members.at(-1)?.clauses.push(part);
  }
  return members.length > 1 ? { shape: 'sequence', members, shared: [], assumptions: [] } : undefined;
}

/** `a security reviewer`, `the Editor`, `a lawyer checks…`: somebody, and not something. */
function isActor(phrase: Phrase): boolean {
  const head = phrase.words.at(-1);
  if (!couldBeAgent(phrase) || (is(head, 'PLURAL') && !is(head, 'CAPITAL'))) return false;
  if (phrase.looksNamed && is(head, 'ROLE')) return !fits(phrase, 'create/make/build DET? _');
  if (phrase.looksNamed)
    return (
      fits(phrase, '_ HANDLE/COMPOSE/who', '_ ARROW', 'ARROW _', 'SEND/then to DET? _') ||
      (isPerson(head) && fits(phrase, '_ VERB/BREAK/JOIN'))
    );
  return (
    isPerson(head) &&
    fits(
      phrase,
      '^/BREAK/JOIN/DIVIDER/first/finally/of/have/ask/from DET _ VERB/PLURAL/COMPOSE/who/,/and/./each',
      'JOIN DET _ OPEN DET/each/every',
    )
  );
}

/** `for security, style and speed` */
function listedViews(sentences: Sentence[]): string[] {
  for (const sentence of sentences.toReversed()) {
    const bare = asBareList(sentence);
    if (bare.length > 0) return bare.map(({ name }) => name);
    const each = splitAt(sentence, (word) => is(word, ',', 'and', ':')).filter((part) =>
      has(part, '^ one/another for/on'),
    );
    const list = sentence.slice(find(sentence, ':/(', 'for/on OPEN OPEN? ,/and')?.start ?? sentence.length);
    const views =
      each.length > 1
        ? each.flatMap(readTopics)
        : readTopics(list.slice(1, find(list, ')/then', ', and VERB DET/PRONOUN')?.start));
    if (views.length > 1) return views.map(titleCase);
  }
  return [];
}
