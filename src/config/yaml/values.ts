// Turns a YAML tree into plain values in one pass. The `yaml` package's own ways to find duplicate keys
// and to resolve aliases take quadratic time, and its values forget where they came from.
import { isAlias, isMap, isScalar, type Alias, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isObject, type JsonObject } from '../../core/json.ts';
import { MAX_NESTING } from '../../parsers/yaml.ts';
import { formatBytes } from '../../system/text-file.ts';
import { MAX_ALIASED_CHARACTERS, MAX_ALIASED_VALUES } from '../limits.ts';
import type { KeyPath } from '../source.ts';

/** Where one entry of a map or a list stands. */
export interface Spot {
  keyOffset: number;
  valueOffset: number;
  /** A scalar as it was typed: `1.0`, where the value is 1. */
  typed?: string;
}

export type Spots = WeakMap<object, Map<string | number, Spot>>;

export interface Fault {
  offset: number;
  message: string;
  hint: string;
}

/** A fault that leaves the rest of the file readable. */
export interface Slip extends Fault {
  kind: keyof typeof SLIPS;
  path: KeyPath;
}

export const TOO_DEEP = {
  message: `The file is nested more than ${MAX_NESTING} levels deep.`,
  hint: 'Flatten it, and check that no alias stands inside its own anchor.',
};
/** Worded only when needed, since the first `toLocaleString` of a process loads the locale data. */
const tooManyAliases = (): typeof TOO_DEEP => ({
  message: `The file's aliases expand to more than ${MAX_ALIASED_VALUES.toLocaleString('en')} values or ${formatBytes(MAX_ALIASED_CHARACTERS)}.`,
  hint: 'Use fewer aliases, above all inside other anchors.',
});
const SLIPS = {
  quotes: {
    message: 'Curly quotes do not quote in YAML: they would become part of the value.',
    hint: 'Use straight quotes ("). To keep the curly ones, put straight quotes around them.',
  },
  key: {
    message: 'A key must be text, not a map or a list.',
    hint: 'If these brackets are part of a text, put the whole text in quotes.',
  },
  duplicate: { message: 'Duplicate key', hint: 'Keep one, or merge the two.' },
  // The schema's checks pass over this key, so its value could be anything.
  reserved: { message: 'JavaScript reserves the key', hint: 'Give it another name.' },
};
/** A curly quote that opens a value and closes, if at all, only at its end. */
const CURLY_QUOTED = /^(?:[“”„][^“”]*[“”]?|‘[^‘]*’)$/;

export class ValueReader {
  readonly spots: Spots = new WeakMap();
  readonly slips: Slip[] = [];
  /** The fault that ended the reading. */
  fatal: Fault | undefined;

  readonly #anchors = new Map<string, ParsedNode>();
  readonly #targets = new Map<Alias, ParsedNode | undefined>();
  readonly #path: KeyPath = [];
  /** The aliases that are being expanded, outermost first. */
  readonly #aliases: Alias.Parsed[] = [];
  #aliasedValues = 0;
  #aliasedCharacters = 0;

  read(node: ParsedNode | null): unknown {
    if (node === null || !this.#admit(node)) return null;
    if (isAlias(node)) return this.#expand(node);
    if (isScalar(node)) return this.#readScalar(node);
    if (isMap(node)) return this.#readMap(node);
    const spots = new Map<number, Spot>();
    const list = node.items.map((item, index) => {
      spots.set(index, spotOf(item, item));
      return this.#readEntry(index, item);
    });
    this.spots.set(list, spots);
    return list;
  }

  #admit(node: ParsedNode): boolean {
    const [alias] = this.#aliases;
    if (alias) {
      this.#aliasedValues++;
      if (isScalar(node)) this.#aliasedCharacters += node.source.length;
      if (this.#aliasedValues > MAX_ALIASED_VALUES || this.#aliasedCharacters > MAX_ALIASED_CHARACTERS) {
        this.fatal ??= { offset: alias.range[0], ...tooManyAliases() };
      }
    } else if (node.anchor) {
      this.#anchors.set(node.anchor, node);
    }
    if (this.#path.length > MAX_NESTING) this.fatal ??= { offset: (alias ?? node).range[0], ...TOO_DEEP };
    return !this.fatal;
  }

  #expand(alias: Alias.Parsed): unknown {
    // An anchor's name may be used again later, and an alias keeps its first meaning.
    if (!this.#targets.has(alias)) this.#targets.set(alias, this.#anchors.get(alias.source));
    const target = this.#targets.get(alias);
    if (!target) {
      this.fatal = {
        offset: alias.range[0],
        message: 'This starts with `*`, so it is an alias, and no anchor above has its name.',
        hint: 'If it is text, put it in quotes.',
      };
      return null;
    }
    this.#aliases.push(alias);
    const value = this.read(target);
    this.#aliases.pop();
    return value;
  }

  #readScalar(node: Scalar.Parsed): unknown {
    if (node.type === 'PLAIN' && CURLY_QUOTED.test(node.source)) this.#slip('quotes', node);
    return node.value;
  }

  #readEntry(key: string | number, node: ParsedNode | null): unknown {
    this.#path.push(key);
    const value = this.read(node);
    this.#path.pop();
    return value;
  }

  #readMap(node: YAMLMap.Parsed): JsonObject {
    const entries = new Map<string, unknown>();
    const spots = new Map<string | number, Spot>();
    const merged: unknown[] = [];
    for (const { key, value } of node.items) {
      const keyValue = this.read(key);
      const name = isScalar(key) ? key.source : keyValue;
      if (typeof name !== 'string') {
        this.#slip('key', key);
      } else if (name === '<<' && !isScalar(value)) {
        merged.push(this.#readEntry(name, value));
      } else {
        if (entries.has(name)) this.#slip('duplicate', key, name);
        if (name === '__proto__') this.#slip('reserved', key, name);
        entries.set(name, this.#readEntry(name, value));
        spots.set(name, spotOf(key, value));
      }
    }
    for (const base of merged.flat().filter(isObject)) {
      for (const [name, spot] of this.spots.get(base) ?? []) {
        if (spots.has(name)) continue;
        entries.set(String(name), base[name]);
        spots.set(name, spot);
      }
    }
    const map = Object.fromEntries(entries);
    this.spots.set(map, spots);
    return map;
  }

  #slip(kind: Slip['kind'], node: ParsedNode, name?: string): void {
    const { message, hint } = SLIPS[kind];
    const path = name === undefined ? [...this.#path] : [...this.#path, name];
    this.slips.push({
      kind,
      offset: node.range[0],
      message: name ? `${message} \`${name}\`.` : message,
      hint,
      path,
    });
  }
}

function spotOf(key: ParsedNode, value: ParsedNode | null): Spot {
  const typed = isScalar(value) ? value.source : undefined;
  // A block starts on the next line and an empty value nowhere, so the key shows them better.
  const isInline = value !== null && (typed === undefined ? 'flow' in value && value.flow : typed !== '');
  return { keyOffset: key.range[0], valueOffset: (isInline ? value : key).range[0], typed };
}
