import { cosine } from '../../../core/model.ts';

/** The direction of a weighted sum, as a vector of length 1. */
export function blend(vectors: ArrayLike<number>[], weights: number[] = []): Float32Array {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  vectors.forEach((vector, position) => {
    const weight = weights[position] ?? 1;
    for (let index = 0; index < sum.length; index++)
      sum[index] = (sum[index] ?? 0) + weight * (vector[index] ?? 0);
  });
  const length = Math.sqrt(cosine(sum, sum)) || 1;
  for (let index = 0; index < sum.length; index++) sum[index] = (sum[index] ?? 0) / length;
  return sum;
}
