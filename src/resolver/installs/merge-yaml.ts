// Lines that clash may hold several keys, and lines that do not may add one key twice. So then the values are merged.
import { isDeepStrictEqual } from 'node:util';
import { parseDocument } from 'yaml';
import { toYaml } from '../../config/write.ts';
import { patchYaml } from '../../config/yaml/patch.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { mergeText, type Side } from './merge-text.ts';

type Versions<T> = Record<Side | 'base', T>;

export interface KeyClash {
  /** Such as `model.name`. */
  key: string;
  mine: string[];
  theirs: string[];
}

interface Merging {
  prefer: Side;
  clashes: KeyClash[];
}

/** Nothing unless the text is one sound map. */
function mapIn(text: string): JsonObject | undefined {
  const document = parseDocument(text, { merge: true });
  try {
    const value: unknown = document.errors.length === 0 && document.toJS();
    return isObject(value) ? value : undefined;
  } catch {
    // An alias that has lost its anchor.
    return undefined;
  }
}

/** A list as a map, if each item has a name or an input, or is a word, that no other has. */
function byName(list: unknown): JsonObject | undefined {
  if (!Array.isArray(list)) return undefined;
  const names = list.map((item: unknown) => (isObject(item) ? (item.name ?? item.input) : item));
  const isKeyed = names.every((name) => typeof name === 'string') && new Set(names).size === list.length;
  // The bracket also keeps a name that is a number in its place.
  return isKeyed ? Object.fromEntries(names.map((name, index) => [`[${name}]`, list[index]])) : undefined;
}

/** The keys of both sides, in the order of the one that has changed it. */
function keysOf({ base, mine, theirs }: Versions<JsonObject>): string[] {
  const shared = (a: JsonObject, b: JsonObject): string[] =>
    Object.keys(a).filter((key) => Object.hasOwn(b, key));
  const [first, second] = isDeepStrictEqual(shared(mine, base), shared(base, mine))
    ? [theirs, mine]
    : [mine, theirs];
  const keys = Object.keys(first);
  // A router's rules are tried in order, so a new one stays before the one that it was put before.
  let place = keys.length;
  for (const key of Object.keys(second).toReversed()) {
    if (Object.hasOwn(first, key)) place = keys.indexOf(key);
    else keys.splice(place, 0, key);
  }
  return keys;
}

function mergeMaps(maps: Versions<JsonObject>, path: string, merging: Merging): JsonObject {
  const entries = keysOf(maps).map((key) => {
    const at = (map: JsonObject): unknown => (Object.hasOwn(map, key) ? map[key] : undefined);
    const versions = { base: at(maps.base), mine: at(maps.mine), theirs: at(maps.theirs) };
    return [
      key,
      mergeValues(versions, path + (path && !key.startsWith('[') ? '.' : '') + key, merging),
    ] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeValues(versions: Versions<unknown>, key: string, merging: Merging): unknown {
  const { base, mine, theirs } = versions;
  if (isDeepStrictEqual(mine, base) || isDeepStrictEqual(mine, theirs)) return theirs;
  if (isDeepStrictEqual(theirs, base)) return mine;
  if (isObject(mine) && isObject(theirs))
    return mergeMaps({ base: isObject(base) ? base : {}, mine, theirs }, key, merging);
  // The words of a command make sense only together.
  const [before, own, other] = /\b(args|command)$/.test(key) ? [] : [base ?? [], mine, theirs].map(byName);
  if (before && own && other)
    return Object.values(mergeMaps({ base: before, mine: own, theirs: other }, key, merging));
  if (typeof base === 'string' && typeof mine === 'string' && typeof theirs === 'string') {
    const { text, conflicts } = mergeText({ base, mine, theirs }, merging.prefer);
    for (const conflict of conflicts)
      merging.clashes.push({ key, mine: conflict.mine, theirs: conflict.theirs });
    return text;
  }
  const linesOf = (value: unknown): string[] =>
    value === undefined ? [] : toYaml(value).trimEnd().split('\n');
  merging.clashes.push({ key, mine: linesOf(mine), theirs: linesOf(theirs) });
  return versions[merging.prefer];
}

/** Nothing when a side is no map. */
export function mergeYaml(
  texts: Versions<string>,
  prefer: Side,
  isJson: boolean,
): { text: string; clashes: KeyClash[] } | undefined {
  const [base = {}, mine, theirs] = [texts.base, texts.mine, texts.theirs].map(mapIn);
  if (!mine || !theirs) return undefined;
  const merging: Merging = { prefer, clashes: [] };
  const merged = mergeMaps({ base, mine, theirs }, '', merging);
  // The merge of the lines has both sides' comments, and the user's where they clash.
  const byLine = mergeText(texts, 'mine').text;
  const patched = (isJson ? [] : [byLine, texts.mine]).flatMap((text) => {
    const value = mapIn(text);
    if (!value) return [];
    return isDeepStrictEqual(value, merged) ? text : patchYaml(text, value, merged);
  });
  // Through an anchor, a patch to one key can reach another.
  const text =
    patched.find((candidate) => isDeepStrictEqual(mapIn(candidate), merged)) ??
    (isJson ? `${JSON.stringify(merged, null, 2)}\n` : toYaml(merged));
  return { text, clashes: merging.clashes };
}
