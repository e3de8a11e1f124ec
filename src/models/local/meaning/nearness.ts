import { cosine } from '../../../core/model.ts';
import type { Embedder } from './embedder.ts';
import { blend } from './vectors.ts';

/** How near a text is to each list of topics. */
export async function measureNearness(
  embedder: Embedder,
  text: string,
  lists: string[][],
  signal: AbortSignal,
): Promise<number[]> {
  const message = await embedder.once(text, signal);
  const scores: number[] = [];
  for (const list of lists) {
    const topics = await embedder.remembered(
      list.map((topic) => topic.replaceAll('_', ' ')),
      signal,
    );
    const nearest = Math.max(0, ...topics.map((topic) => cosine(message, topic)));
    scores.push((nearest + cosine(message, blend(topics))) / 2);
  }
  return scores;
}
