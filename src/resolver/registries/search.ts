import { join } from 'node:path';
import { readAgentFile } from '../../config/agent-file.ts';
import { toMusterError, type MusterError } from '../../core/errors.ts';
import { compareText } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { BUNDLED_MAIN, bundledFolder, bundledNames } from '../names/bundled.ts';
import { findInstall } from '../installs/installed.ts';
import { settle } from '../installs/settle.ts';
import { listRegistries, registryNamed } from './added.ts';
import { bestRelease } from './fetch.ts';
import { withListings, type Listing } from './listing.ts';

export interface SearchHit {
  name: string;
  description: string;
  /** The latest. */
  version?: string;
  /** Absent for a bundled agent. */
  registry?: string;
  /** The version that is installed from this registry. */
  installed?: string;
}

export interface SearchResult {
  hits: SearchHit[];
  /** How many matched, before the limit. */
  total: number;
  /** One for each registry that could not be read. */
  failures: MusterError[];
}

interface Candidate extends Pick<SearchHit, 'name' | 'description' | 'registry'> {
  tags: string[];
  version(): string | undefined;
}

async function bundledCandidate(name: string): Promise<Candidate> {
  const { config } = await readAgentFile(join(bundledFolder(name), BUNDLED_MAIN));
  return { name, description: config?.description ?? '', tags: [], version: () => config?.version };
}

function candidatesIn(listing: Listing): Candidate[] {
  return listing.names().flatMap((name) => {
    const entry = listing.entry(name);
    if (!entry) return [];
    const version = (): string | undefined => bestRelease(entry.releases(), '*')?.version;
    return [
      { name, description: entry.description, tags: entry.tags, registry: listing.registry.name, version },
    ];
  });
}

/** Each word counts once, for the best place where it is found. With no words, all match. */
function scoreOf({ name, description, tags }: Candidate, words: string[]): number {
  const [label, rest] = [name.toLowerCase(), [description, ...tags].join(' ').toLowerCase()];
  const weight = (word: string): number =>
    label === word ? 4 : label.includes(word) ? 2 : rest.includes(word) ? 1 : 0;
  return words.length === 0 ? 1 : words.reduce((sum, word) => sum + weight(word), 0);
}

/** Looks in the bundled registry and the added ones, by name, description and tags. Best first. */
export async function searchAgents(
  workspace: Workspace,
  text: string,
  options: { registry?: string; limit?: number; signal?: AbortSignal } = {},
): Promise<SearchResult> {
  await settle(workspace);
  const registries = options.registry
    ? [registryNamed(workspace, options.registry)]
    : listRegistries(workspace);
  const reserved = bundledNames();
  const bundled = options.registry ? [] : await Promise.all(reserved.map(bundledCandidate));
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);

  return withListings(workspace, options.signal, async (open) => {
    const answers = await Promise.allSettled(registries.map(open));
    options.signal?.throwIfAborted();
    const added = answers.flatMap((answer) =>
      answer.status === 'fulfilled' ? candidatesIn(answer.value) : [],
    );
    const matches = [...bundled, ...added.filter(({ name }) => !reserved.includes(name))]
      .map((candidate) => ({ candidate, score: scoreOf(candidate, words) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score || compareText(a.candidate.name, b.candidate.name));
    const hits = matches.slice(0, options.limit).map(({ candidate }) => {
      const { name, description, registry } = candidate;
      const record = findInstall(workspace, name)?.record;
      const installed = record?.origin?.registry === registry ? record?.version : undefined;
      return { name, description, version: candidate.version(), registry, installed };
    });
    const failures = answers.flatMap((answer) =>
      answer.status === 'rejected' ? [toMusterError(answer.reason)] : [],
    );
    return { hits, total: matches.length, failures };
  });
}
