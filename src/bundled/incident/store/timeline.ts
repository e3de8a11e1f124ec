const MAX_BUCKETS = 96;

/**
 * Counts events over time in a fixed space, by widening its buckets as they fill up. One edge always lies on
 * `origin`, so the counts before and after that moment stay exact.
 */
export class Timeline {
  readonly #origin: number;
  #width = 1000;
  #counts = new Map<number, number>();

  constructor(origin = 0) {
    this.#origin = origin;
  }

  add(time: number, count = 1): void {
    const bucket = Math.floor((time - this.#origin) / this.#width);
    this.#counts.set(bucket, (this.#counts.get(bucket) ?? 0) + count);
    while (this.#counts.size > MAX_BUCKETS) this.#widen();
  }

  /** The middle of each bucket that is not empty, and its count. */
  buckets(): [time: number, count: number][] {
    return [...this.#counts].map(([bucket, count]) => [this.#origin + (bucket + 0.5) * this.#width, count]);
  }

  /** Counts in equal bins from one time to another. A bucket that lies across bins is shared among them. */
  binned(from: number, to: number, bins: number): number[] {
    const step = (to - from) / bins;
    const counts = Array.from({ length: bins }, () => 0);
    for (const [middle, count] of this.buckets()) {
      const start = Math.max(from, middle - this.#width / 2);
      const end = Math.min(to, middle + this.#width / 2);
      for (let bin = Math.floor((start - from) / step); end > start && bin < bins; bin++) {
        const overlap = Math.min(end, from + (bin + 1) * step) - Math.max(start, from + bin * step);
        if (overlap < 0) break;
        counts[bin] = (counts[bin] ?? 0) + (count * overlap) / (end - start);
      }
    }
    return counts;
  }

  #widen(): void {
    const wider = new Map<number, number>();
    for (const [bucket, count] of this.#counts) {
      const merged = Math.floor(bucket / 2);
      wider.set(merged, (wider.get(merged) ?? 0) + count);
    }
    this.#counts = wider;
    this.#width *= 2;
  }
}
