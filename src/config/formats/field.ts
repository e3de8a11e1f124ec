import type { Diagnostic } from '../../core/diagnostic.ts';
import { isObject } from '../../core/json.ts';
import { MAX_FOREIGN_ENTRIES } from '../limits.ts';
import { formatPath, type KeyPath, type Problem } from '../source.ts';

/** What one conversion has found so far. */
export interface Report {
  problems: Problem[];
  /** Which value of the file each made object stands for. */
  origins: WeakMap<object, KeyPath>;
}

/**
 * A value in another tool's file. It remembers which of its keys were asked for, so the rest can be
 * reported as dropped: a converter cannot lose a key in silence, even one that it has never heard of.
 */
export class Field {
  readonly value: unknown;
  readonly path: KeyPath;
  readonly #report: Report;
  readonly #children = new Map<string | number, Field>();
  #isAccountedFor = false;

  constructor(value: unknown, report: Report, path: KeyPath = []) {
    this.value = value ?? undefined;
    this.path = path;
    this.#report = report;
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get label(): string {
    return `\`${formatPath(this.path)}\``;
  }

  /** Whether the key is written, even with no value. */
  has(key: string): boolean {
    return isObject(this.value) && Object.hasOwn(this.value, key);
  }

  /** The value of the first of these keys that is written. */
  get(key: string, ...otherSpellings: string[]): Field {
    const written = [key, ...otherSpellings].find((spelling) => this.has(spelling));
    return this.#child(written ?? key, written && isObject(this.value) ? this.value[written] : undefined);
  }

  /** A lone value counts as a list of one. */
  items(): Field[] {
    if (!Array.isArray(this.value)) return this.isSet ? [this] : [];
    return this.#withinLimit(this.value).map((item: unknown, index) => this.#child(index, item));
  }

  entries(): [string, Field][] {
    if (!isObject(this.value)) return this.#mismatch('a map') ?? [];
    return this.#withinLimit(Object.entries(this.value)).map(([key, value]) => [
      key,
      this.#child(key, value),
    ]);
  }

  text(): string | undefined {
    const { value } = this;
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    return typeof value === 'string' ? value : this.#mismatch('text');
  }

  /** Text that is not blank, trimmed. */
  word(): string | undefined {
    return this.text()?.trim() || undefined;
  }

  words(): string[] {
    return this.items().flatMap((item) => item.word() ?? []);
  }

  /** For a list that forbids things. To skip a part of it would widen access, so a fault is an error. */
  rules(): Field[] {
    const items = this.items().filter((item) => item.isSet);
    for (const item of items.filter(({ value }) => typeof value !== 'string')) {
      item.fail(
        `${item.label} restricts the agent, and cannot be read.`,
        'Write it as a list of quoted texts.',
      );
    }
    return items.filter(({ value }) => typeof value === 'string');
  }

  ruleTexts(): string[] {
    return this.rules().flatMap((rule) => rule.word() ?? []);
  }

  /** For a map of such lists. */
  policy(): this {
    if (this.isSet && !isObject(this.value)) {
      this.fail(`${this.label} restricts the agent, and cannot be read.`, 'Write it as `key: value` lines.');
    }
    return this;
  }

  number(): number | undefined {
    const number = typeof this.value === 'string' && this.value.trim() ? Number(this.value) : this.value;
    return typeof number === 'number' && Number.isFinite(number) ? number : this.#mismatch('a number');
  }

  /** Zero or less is how these formats say "no limit". */
  limit(): number | undefined {
    const number = this.number();
    return number !== undefined && number > 0
      ? Math.min(Math.ceil(number), Number.MAX_SAFE_INTEGER)
      : undefined;
  }

  flag(): boolean | undefined {
    const word = this.word();
    if (word !== undefined && /^(true|yes|on)$/i.test(word)) return true;
    if (word !== undefined && /^(false|no|off)$/i.test(word)) return false;
    return this.#mismatch('true or false');
  }

  /** Records that an object of the result stands for this value. */
  made<T extends object>(result: T): T {
    this.#report.origins.set(result, this.path);
    return result;
  }

  /** Says how the value was carried over. */
  mapped(message: string): void {
    this.#say('info', message);
  }

  warn(message: string, hint?: string): void {
    this.#say('warning', message, hint);
  }

  /** Leaves the value out, with all that is under it. */
  drop(message: string, hint?: string): undefined {
    if (this.isSet && !this.#isAccountedFor) this.warn(message, hint);
    return this.skip();
  }

  fail(message: string, hint: string): undefined {
    this.#say('error', message, hint);
    return this.skip();
  }

  /** For a value that needs no remark, or whose remark is made elsewhere. */
  skip(): undefined {
    this.#isAccountedFor = true;
    return undefined;
  }

  /** Keys that do not change an answer. */
  ignore(...keys: string[]): void {
    for (const field of keys.map((key) => this.get(key)).filter(({ isSet }) => isSet)) {
      field.mapped(`${field.label} does not affect an answer, and is not used.`);
      field.skip();
    }
  }

  /** For definitions that nothing refers to. */
  ignoreUnread(): void {
    this.ignore(...this.#unreadKeys());
  }

  /** Warns of each key that no converter asked for. A map that was taken whole has none. */
  reportUnread(): void {
    if (this.#isAccountedFor || this.#children.size === 0) return;
    for (const key of this.#unreadKeys()) {
      const field = this.get(key);
      field.drop(`${field.label} has no counterpart in Muster, and is dropped.`);
    }
    const wasTakenForAMap = [...this.#children.keys()].some((key) => typeof key === 'string');
    if (wasTakenForAMap && !isObject(this.value)) this.#mismatch('a map');
    for (const child of this.#children.values()) child.reportUnread();
  }

  #withinLimit<T>(entries: T[]): T[] {
    if (entries.length <= MAX_FOREIGN_ENTRIES) return entries;
    const limit = MAX_FOREIGN_ENTRIES.toLocaleString('en');
    return (
      this.fail(
        `${this.label} has more than ${limit} entries.`,
        'Remove those that the agent does not need.',
      ) ?? []
    );
  }

  #unreadKeys(): string[] {
    return isObject(this.value) ? Object.keys(this.value).filter((key) => !this.#children.has(key)) : [];
  }

  #child(key: string | number, value: unknown): Field {
    const child = this.#children.get(key) ?? new Field(value, this.#report, [...this.path, key]);
    this.#children.set(key, child);
    return child;
  }

  #mismatch(wanted: string): undefined {
    return this.drop(`${this.label} is not ${wanted}, and is dropped.`);
  }

  #say(severity: Diagnostic['severity'], message: string, hint?: string): void {
    this.#report.problems.push({ path: this.path, atKey: true, severity, message, hint });
  }
}
