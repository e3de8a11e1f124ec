/** Finished results wait for the slowest earlier one. This many may, for each that is running. */
const WAITING_PER_LANE = 16;

/**
 * Works on a bounded number of items at once, and delivers the results in the items' order.
 * The first failure stops new work; what is under way is waited for, and then the failure is thrown.
 */
export async function mapInOrder<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  concurrency: number,
  work: (item: Item) => Promise<Result>,
  deliver: (result: Result) => void,
): Promise<void> {
  const finished = new Map<number, Result>();
  const failures: unknown[] = [];
  let [started, delivered, running] = [0, 0, 0];
  let wake = (): void => {};
  const change = (): Promise<void> => new Promise((resolve) => (wake = resolve));

  async function run(item: Item, position: number): Promise<void> {
    running++;
    try {
      finished.set(position, await work(item));
      for (; finished.has(delivered); finished.delete(delivered++))
        deliver(finished.get(delivered) as Result);
    } catch (error) {
      failures.push(error);
    }
    running--;
    wake();
  }

  const isFull = (): boolean =>
    running >= concurrency || started - delivered >= concurrency * WAITING_PER_LANE;
  try {
    for await (const item of items) {
      while (isFull() && failures.length === 0) await change();
      if (failures.length > 0) break;
      void run(item, started++);
    }
  } finally {
    while (running > 0) await change();
  }
  if (failures.length > 0) throw failures[0];
}
