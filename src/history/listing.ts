// A page of runs. Each filter has an index, so its cost does not grow with the history.
import { MusterError } from '../core/errors.ts';
import type { Database } from './database.ts';
import { rowOf, statusOf, summaryOf, type RunRow } from './queries.ts';
import type { ListedStatus, RunSummary } from './records.ts';
import { STATE } from './schema.ts';

export const DEFAULT_LIST_LIMIT = 20;
const SHORTEST_WORD = 3;
const MAX_WORDS = 12;

export interface ListOptions {
  limit?: number;
  agent?: string;
  status?: ListedStatus;
  /** Words, or parts of words, that are all in a run's id or in the start of its input or answer. */
  search?: string;
  /** The last id of the page before. */
  before?: string;
}

interface Filter {
  agent?: string;
  state?: ListedStatus;
  words: string[];
  below: number;
  /** -1 for all. */
  size: number;
}

function wordsIn(search = ''): string[] {
  const given = search.split(/[\s\p{Cc}]+/u).filter(Boolean);
  const words = given.filter((word) => Array.from(word).length >= SHORTEST_WORD);
  if (words.length > 0 || given.length === 0) return words.slice(0, MAX_WORDS);
  throw new MusterError('invalid_input', `A search needs a word of ${SHORTEST_WORD} characters or more.`, {
    hint: 'Add to it.',
  });
}

function select(database: Database, { agent, state, words, below, size }: Filter): RunRow[] {
  const phrase = (column: string, text: string): string => `${column}: "${text.replaceAll('"', '""')}"`;
  const match = [
    ...words.map((word) => phrase('text', word)),
    ...(agent === undefined ? [] : [phrase('agent', `<${agent.replaceAll('\0', '')}>`)]),
    ...(state === undefined ? [] : [phrase('state', state.slice(0, SHORTEST_WORD))]),
  ].join(' AND ');
  const isSearch = words.length > 0;
  const key = isSearch ? 'search.rowid' : 'number';
  const conditions = Object.entries({
    'search MATCH ?': isSearch ? match : undefined,
    'runs.agent = ?': agent,
    [`${STATE} = ?`]: state,
    [`${key} < ?`]: below,
  }).filter(([, value]) => value !== undefined);
  return database.all<RunRow>(
    `SELECT runs.* FROM ${isSearch ? 'search CROSS JOIN runs ON number = search.rowid' : 'runs'}
     WHERE ${conditions.map(([sql]) => sql).join(' AND ')} ORDER BY ${key} DESC LIMIT ?`,
    ...conditions.map(([, value = null]) => value),
    size,
  );
}

/** Those with no result are in no index of words, and only their process tells whether they still run. */
function unfinished(database: Database, { state, words, ...filter }: Filter): RunRow[] {
  const hasWords = ({ number }: RunRow): boolean => {
    const [row] = database.all<{ text: string }>('SELECT text FROM searchable WHERE number = ?', number);
    return words.every((word) => row?.text.toLowerCase().includes(word.toLowerCase()));
  };
  return select(database, { ...filter, state: 'running', words: [], size: -1 }).filter(
    (row) => (state === undefined || statusOf(row) === state) && (words.length === 0 || hasWords(row)),
  );
}

export function listRuns(database: Database, options: ListOptions): RunSummary[] {
  const { limit = DEFAULT_LIST_LIMIT, agent, status: state, before } = options;
  const below = before === undefined ? Number.MAX_SAFE_INTEGER : rowOf(database, before).number;
  const size = Math.min(Math.max(0, Math.floor(limit) || 0), Number.MAX_SAFE_INTEGER);
  const filter = { agent, state, words: wordsIn(options.search), below, size };
  const wantsUnfinished = state ? state === 'running' || state === 'interrupted' : filter.words.length > 0;
  return [
    ...(state === 'running' ? [] : select(database, filter)),
    ...(wantsUnfinished ? unfinished(database, filter) : []),
  ]
    .sort((a, b) => b.number - a.number)
    .slice(0, size)
    .map(summaryOf);
}
