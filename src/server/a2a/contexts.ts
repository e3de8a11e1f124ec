const MAX_REMEMBERED = 10_000;

function remember(map: Map<string, string>, key: string, value: string): void {
  map.delete(key);
  map.set(key, value);
  const [oldest] = map.size > MAX_REMEMBERED ? map.keys() : [];
  if (oldest !== undefined) map.delete(oldest);
}

/** Which tasks make up a conversation. It holds only ids, and only the latest; the history has the words. */
export class Contexts {
  readonly #ofTask = new Map<string, string>();
  readonly #lastTask = new Map<string, string>();

  /** A task that began a conversation gave it its id. */
  contextOf(task: string): string {
    return this.#ofTask.get(task) ?? task;
  }

  lastAnswered(agent: string, context: string): string | undefined {
    return this.#lastTask.get(`${agent} ${context}`);
  }

  started(task: string, context: string): void {
    if (context !== task) remember(this.#ofTask, task, context);
  }

  answered(agent: string, task: string): void {
    remember(this.#lastTask, `${agent} ${this.contextOf(task)}`, task);
  }
}
