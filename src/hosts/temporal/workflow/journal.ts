import type { Entry } from '../../../replay/entries.ts';
import { defineQuery, proxyActivities, setHandler } from '@temporalio/workflow';
import { MusterError } from '../../../core/errors.ts';
import { isAboutSetup } from '../../../replay/recorder.ts';
import {
  byteLength,
  JOURNAL_QUERY,
  MAX_PAYLOAD_BYTES,
  type JournalActivities,
  type JournalPage,
  type Page,
} from '../protocol.ts';
import { causeOf, NO_TIME_LIMIT, REPEATABLE } from './dispatch.ts';
import { historyIsFull } from './history-limits.ts';

/** A page is as long as it can be: for each, a worker may have to replay the execution that has closed. */
const LONGEST_PAGE = 1_500_000;

const { readJournal } = proxyActivities<JournalActivities>({
  startToCloseTimeout: NO_TIME_LIMIT,
  ...REPEATABLE,
});

function unreadable(error: unknown): never {
  throw new MusterError('check_failed', `What the run did before cannot be read: ${causeOf(error)}.`, {
    hint: "See the workers' logs. To do the work again from its beginning, start a new run, or give a batch --restart.",
  });
}

/** A run's events and answers. They are kept in memory and not in the history: a replay makes them again. */
export class WorkflowJournal {
  /** Whether this execution has finished a call that the next need not make again. */
  hasNewAnswer = false;
  #text = '';
  /** The execution whose journal this one goes on from, until that has been read. */
  #earlier: string | undefined;

  constructor(earlier: string | undefined) {
    this.#earlier = earlier;
    setHandler(defineQuery<JournalPage, [number]>(JOURNAL_QUERY), (offset) =>
      this.#earlier ? { earlier: this.#earlier } : this.page(offset),
    );
  }

  async readEarlier(): Promise<void> {
    let text = '';
    while (this.#earlier) {
      const full = historyIsFull();
      if (full) throw full;
      const page: JournalPage = await readJournal(this.#earlier, text.length).catch(unreadable);
      if ('earlier' in page) {
        this.#earlier = page.earlier;
      } else {
        text += page.text;
        if (!page.hasMore) this.#earlier = undefined;
      }
    }
    this.#text = text;
  }

  add(entry: Entry): void {
    this.hasNewAnswer ||=
      'answer' in entry ? !isAboutSetup(entry.answer) : 'event' in entry && entry.question !== undefined;
    this.#text += `${JSON.stringify(entry)}\n`;
  }

  entries(): Entry[] {
    return this.#text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line) as Entry);
  }

  page(offset: number, length = LONGEST_PAGE): Page {
    const text = this.#text.slice(offset, offset + length);
    if (byteLength(JSON.stringify(text)) > MAX_PAYLOAD_BYTES)
      return this.page(offset, Math.floor(length / 2));
    return { text, hasMore: offset + length < this.#text.length };
  }
}
