import type { ServerEvent } from '../sse.ts';

/** Past this, a log forgets its oldest events. */
const MAX_CHARACTERS = 8 * 1024 ** 2;

type Logged = Required<Pick<ServerEvent, 'id' | 'data' | 'at'>>;

/** Events that any number of readers follow, each at its own pace. */
export class EventLog {
  /** In characters. */
  size = 0;
  #events: Logged[] = [];
  /** The id of the newest event that was forgotten. */
  #forgotten = 0;
  #hasEnded = false;
  readonly #waiting = new Set<() => void>();

  get lastId(): number {
    return this.#events.at(-1)?.id ?? 0;
  }

  /** Ids must rise. */
  add(event: unknown, id: number = this.lastId + 1): void {
    if (this.size > MAX_CHARACTERS) this.#forgetOldest();
    const data = JSON.stringify(event);
    this.#events.push({ id, data, at: Date.now() });
    this.size += data.length;
    this.#wake();
  }

  end(): void {
    this.#hasEnded = true;
    this.#wake();
  }

  hasNothingAfter(id: number): boolean {
    return this.#hasEnded && id >= this.lastId;
  }

  /** Every event whose id is above `after`, to the end of the log. */
  async *follow(after: number, signal: AbortSignal): AsyncGenerator<ServerEvent> {
    for (let last = after; !signal.aborted;) {
      if (last < this.#forgotten) {
        last = this.#forgotten;
        const message = 'Some events are left out of this stream, because it fell too far behind.';
        yield { data: JSON.stringify({ type: 'warning', span: '', message }) };
        continue;
      }
      const next = this.#firstAfter(last);
      if (next) {
        last = next.id;
        yield next;
      } else if (this.#hasEnded) {
        return;
      } else {
        await this.#change(signal);
      }
    }
  }

  #firstAfter(id: number): Logged | undefined {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#events[middle]?.id ?? 0) > id) high = middle;
      else low = middle + 1;
    }
    return this.#events[low];
  }

  #forgetOldest(): void {
    let count = 0;
    for (const { id, data } of this.#events) {
      if (this.size <= MAX_CHARACTERS / 2) break;
      this.size -= data.length;
      this.#forgotten = id;
      count++;
    }
    this.#events = this.#events.slice(count);
  }

  #change(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.#waiting.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  #wake(): void {
    for (const wake of this.#waiting) wake();
  }
}
