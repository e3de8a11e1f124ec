import { maxBy } from '../collections.ts';
import type { Origin } from '../store/origin.ts';

const MIN_PHRASE_LENGTH = 6;

/** The queries that find what stands on the lines of fetched files. */
export class Queries {
  readonly #byPlace = new Map<string, string>();

  add({ file, line }: Origin, query: string): void {
    this.#byPlace.set(`${line} ${file}`, query);
  }

  /** LogQL is narrowed to the lines with the excerpt's longest run of plain words, which no format escapes. */
  find({ file, line }: Origin, excerpt = ''): string | undefined {
    const query = this.#byPlace.get(`${line} ${file}`);
    if (!query?.startsWith('{')) return query;
    const [quoted = ''] = excerpt.replaceAll('[redacted]', '\0').split(/…|\n/, 1);
    const phrase = maxBy(quoted.match(/\b[a-z]+(?: [a-z]+)*\b/gi) ?? [], ({ length }) => length) ?? '';
    return phrase.length < MIN_PHRASE_LENGTH ? query : `${query} |= "${phrase}"`;
  }
}
