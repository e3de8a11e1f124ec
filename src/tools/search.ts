import { cosine, type Embed } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import type { Workspace } from '../core/workspace.ts';
import { cachedVectors } from './vector-cache.ts';
import { bestFirst, createWordRanker } from './word-rank.ts';

export interface SearchOptions {
  limit: number;
  /** With it, the ranking by words is fused with one by meaning. */
  embed?: Embed;
}

export interface Match {
  tool: Tool;
  score: number;
}

export async function searchTools(
  workspace: Workspace,
  tools: Tool[],
  text: string,
  { limit, embed }: SearchOptions,
): Promise<Match[]> {
  const texts = tools.map(({ name, description }) => `${name.replace(/[_\d]+/g, ' ')}: ${description}`);
  const rankings = [bestFirst(createWordRanker(texts)(text))];
  if (embed) {
    const vectors = await cachedVectors(workspace, embed, texts);
    const [query = new Float32Array()] = await embed([text]);
    rankings.push(bestFirst(Float64Array.from(vectors, (vector) => cosine(query, vector))));
  }
  const scores = new Float64Array(tools.length);
  for (const ranking of rankings)
    ranking.forEach(
      (index, rank) => (scores[index] = (scores[index] ?? 0) + 61 / (61 + rank) / rankings.length),
    );
  return bestFirst(scores)
    .slice(0, limit)
    .flatMap((index) => (tools[index] ? [{ tool: tools[index], score: scores[index] ?? 0 }] : []));
}
