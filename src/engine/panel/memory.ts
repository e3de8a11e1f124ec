import type { Signal, SignalDraft } from '../../core/findings.ts';

/** One execution's signals. They are kept as JSON text, so that nobody holds what another can change. */
export class StructuredMemory {
  readonly #stored: { kind: string | undefined; json: string }[] = [];
  readonly #texts = new Map<string, string>();

  add(draft: SignalDraft): void {
    const id = `sig_${String(this.#stored.length + 1).padStart(3, '0')}`;
    this.#stored.push({ kind: draft.kind, json: JSON.stringify(Object.assign({ id }, draft, { id })) });
    this.#texts.set(id, draft.text);
  }

  textOf(id: string): string | undefined {
    return this.#texts.get(id);
  }

  /** Copies of the signals of these kinds, or of all. */
  signals(kinds?: string[]): Signal[] {
    return this.#stored
      .filter(({ kind }) => !kinds || kinds.includes(kind ?? ''))
      .map(({ json }) => JSON.parse(json) as Signal);
  }
}
