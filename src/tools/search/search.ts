// A request usually needs several tools, so each of its clauses is matched, and the best of each come first.
import { cosine, type Embed } from '../../core/model.ts';
import type { Tool } from '../../core/tool.ts';
import type { Reporter, Workspace } from '../../core/workspace.ts';
import { actionOf, withActions } from './actions.ts';
import { diversified } from './diversity.ts';
import { bestFirst, createWordRanker, wordsOf, type WordRanker } from './word-rank.ts';

export interface SearchOptions {
  limit: number;
  /** With it, the ranking by words is fused with one by meaning. */
  embed?: Embed;
}

export interface Match {
  tool: Tool;
  /** From 0 to 1, and comparable only within one search. */
  score: number;
}

/** The whole request, or one clause of it. */
interface Query {
  text: string;
  words: string[];
}

const MAX_CHARACTERS = 10_000;
const MAX_CLAUSES = 40;
const CLAUSE_END = /[.;:!?,](?:\s|$)|\n|\b(?:and|then|else|otherwise)\b/i;
const VERSION = /(?<!\d)\d+(?:[._]\d+){2,}/g;
/** How much the whole request counts beside a clause, which may lean on it for its subject. */
const CONTEXT_SHARE = 0.6;
const MEANING_SHARE = 0.5;
/** How much a verb's own spelling counts beside the action that it names. */
const SPELLING_WEIGHT = 0.2;
const EMBED_BATCH = 128;
const QUIET_MS = 1000;

function nameOf({ name, library }: Tool): string {
  const original = library?.definition.metadata?.original_name;
  return (typeof original === 'string' ? original : name).replace(VERSION, ' ');
}

function rankerFor(tools: Tool[]): WordRanker {
  const known = new Map<string, string[]>();
  return createWordRanker(
    tools.map((tool) => {
      // A generated name may repeat a word many times, which says no more than once does.
      return withActions([...new Set(wordsOf(nameOf(tool), known)), ...wordsOf(tool.description, known)]);
    }),
  );
}

function queriesOf(request: string): Query[] {
  let action: string | undefined;
  const clauses = request.split(CLAUSE_END).flatMap((text): Query[] => {
    const words = wordsOf(text);
    // In "create a case, an account and an asset", the verb carries on.
    action = words.map(actionOf).find(Boolean) ?? action;
    return words.length === 0
      ? []
      : [{ text: text.trim(), words: [...withActions(words), ...(action ? [action] : [])] }];
  });
  return [{ text: request, words: withActions(wordsOf(request)) }, ...clauses.slice(0, MAX_CLAUSES)];
}

function normalised(scores: Float64Array): Float64Array {
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best === 0 ? scores : scores.map((score) => score / best);
}

function blend(a: Float64Array, b: Float64Array, shareOfB: number): Float64Array {
  return a.map((score, index) => score * (1 - shareOfB) + (b[index] ?? 0) * shareOfB);
}

function byWords(rank: WordRanker, words: string[]): Float64Array {
  const spellings = rank(words.filter(actionOf));
  return normalised(
    rank(words.filter((word) => !actionOf(word))).map(
      (score, index) => score + (spellings[index] ?? 0) * SPELLING_WEIGHT,
    ),
  );
}

/** The embedder keeps what it has seen, so only the first search of a library is slow enough to show progress. */
async function byMeaning(
  tools: Tool[],
  queries: Query[],
  embed: Embed,
  reporter: Reporter,
): Promise<Float64Array[]> {
  const texts = tools.map((tool) => {
    const words = nameOf(tool)
      .split(/[\W_]+|(?<=[a-z])(?=[A-Z])/)
      .filter(Boolean);
    return `${[...new Set(words)].join(' ')}: ${tool.description}`;
  });
  const vectors: Float32Array[] = [];
  const started = Date.now();
  for (let start = 0; start < texts.length; start += EMBED_BATCH) {
    vectors.push(...(await embed(texts.slice(start, start + EMBED_BATCH))));
    if (texts.length > EMBED_BATCH && Date.now() - started > QUIET_MS)
      reporter.progress('Indexing tools by meaning', vectors.length, texts.length);
  }
  const asked = await embed(queries.map(({ text }) => text));
  return asked.map((query) =>
    normalised(Float64Array.from(vectors, (vector) => Math.max(0, cosine(query, vector)))),
  );
}

/** The tools for a request, best first. By words alone, one that shares no word with it is never given. */
export async function searchTools(
  workspace: Workspace,
  tools: Tool[],
  text: string,
  { limit, embed }: SearchOptions,
): Promise<Match[]> {
  const request = text.slice(0, MAX_CHARACTERS).trim();
  const queries = queriesOf(request);
  const rank = rankerFor(tools);
  const meanings = embed && (await byMeaning(tools, queries, embed, workspace.reporter));
  const [whole = new Float64Array(), ...clauses] = queries.map(({ words }, index) => {
    const meaning = meanings?.[index];
    return meaning ? blend(byWords(rank, words), meaning, MEANING_SHARE) : byWords(rank, words);
  });

  const inContext = (clauses.length > 0 ? clauses : [whole]).map((clause) =>
    normalised(blend(clause, whole, CONTEXT_SHARE)),
  );
  const relevance = whole.map((_, index) =>
    inContext.reduce((best, clause) => Math.max(best, clause[index] ?? 0), 0),
  );
  const scores = diversified(relevance, queries[0]?.words ?? [], rank);
  const named = tools.findIndex(({ name }) => name === request);
  if (named >= 0) scores[named] = 1;
  const order = [...(named >= 0 ? [named] : []), ...bestFirst(scores).filter((index) => index !== named)];
  return order.slice(0, limit).flatMap((index) => {
    const tool = tools[index];
    return tool ? [{ tool, score: scores[index] ?? 0 }] : [];
  });
}
