import type { Finding, Signal, SignalDraft } from '../../core/findings.ts';

/** One execution's signals. They are kept as JSON text, so that nobody holds what another can change. */
export class StructuredMemory {
  readonly #stored: { kind: string | undefined; json: string }[] = [];
  readonly #texts = new Map<string, string>();
  readonly #limitsById = new Map<string, number>();
  readonly #limitsBySubject = new Map<string, number>();

  add(draft: SignalDraft): void {
    const id = `sig_${String(this.#stored.length + 1).padStart(3, '0')}`;
    this.#stored.push({ kind: draft.kind, json: JSON.stringify(Object.assign({ id }, draft, { id })) });
    this.#texts.set(id, draft.text);
    const limit = typeof draft.max_confidence === 'number' ? Math.max(0, draft.max_confidence) : 1;
    this.#limitsById.set(id, limit);
    if (typeof draft.subject !== 'string') return;
    const subject = draft.subject.toLowerCase();
    this.#limitsBySubject.set(subject, Math.max(limit, this.#limitsBySubject.get(subject) ?? 0));
  }

  /** The highest that the signals about its subject allow. With none about that, the lowest of those that it cites. */
  confidenceLimitOf({ subject, signals }: Finding): number {
    const ofSubject = subject === undefined ? undefined : this.#limitsBySubject.get(subject.toLowerCase());
    return ofSubject ?? signals.reduce((lowest, id) => Math.min(lowest, this.#limitsById.get(id) ?? 1), 1);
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
