import { compareText } from './text.ts';

/** Edit distance in which swapping two neighbours counts as one edit. */
function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (last[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (last[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (beforeLast[j - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length] ?? 0;
}

function fold(name: string): string {
  return name
    .slice(0, 100)
    .toLowerCase()
    .replace(/[-_\s]/g, '');
}

/** The candidates, nearest to the name first. Case and separators count for nothing. */
export function byNearness(name: string, candidates: Iterable<string>): string[] {
  const folded = fold(name);
  return Array.from(candidates, (candidate) => ({ candidate, edits: editDistance(folded, fold(candidate)) }))
    .sort((a, b) => a.edits - b.edits || compareText(a.candidate, b.candidate))
    .map(({ candidate }) => candidate);
}

/** The candidate that the name is likely a typo of. */
export function suggest(name: string, candidates: Iterable<string>): string | undefined {
  const [nearest] = byNearness(name, candidates);
  if (nearest === undefined) return undefined;
  return editDistance(fold(name), fold(nearest)) <= Math.max(1, Math.floor(name.length / 4))
    ? nearest
    : undefined;
}
