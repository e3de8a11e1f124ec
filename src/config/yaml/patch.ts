import { isDeepStrictEqual } from 'node:util';
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  Pair,
  parseDocument,
  Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { toYaml } from '../write.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { restoreLayout, styleOf } from './layout.ts';

/** A node in the style of the files that Plastes writes. The style of some values depends on their key. */
function nodeFor(value: unknown, key = 'item'): unknown {
  return parseDocument(toYaml({ [key]: value })).get(key, true);
}

function withCommentsOf(old: unknown, node: unknown): unknown {
  if (!isNode(old) || !isNode(node)) return node;
  return Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore, anchor: old.anchor });
}

function isSameItem(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(a, b) || (isObject(a) && isObject(b) && a.name !== undefined && a.name === b.name);
}

function patchList(node: YAMLSeq, before: unknown[], after: unknown[]): void {
  const unused = new Set(before.keys());
  node.items = after.map((item) => {
    const index = [...unused].find((at) => isSameItem(before[at], item));
    if (index === undefined) return nodeFor(item);
    unused.delete(index);
    return patched(node.items[index], before[index], item);
  });
  if (before.length === 0) node.flow = node.items.every(isScalar);
}

/** Where a new key goes: before the cases and the metadata, which close a file. */
function endOfBody({ items }: YAMLMap): number {
  const index = items.findIndex(({ key }) => ['tests', 'metadata'].includes(String(key)));
  return index > 0 ? index : items.length;
}

function patchMap(node: YAMLMap, before: JsonObject, after: JsonObject): void {
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    if (isDeepStrictEqual(before[key], after[key])) continue;
    if (after[key] === undefined) node.delete(key);
    else if (node.has(key)) node.set(key, patched(node.get(key, true), before[key], after[key], key));
    else node.items.splice(endOfBody(node), 0, new Pair(new Scalar(key), nodeFor(after[key], key)));
  }
}

/** Changes a node in place where it can, since a node holds its comments. */
function patched(node: unknown, before: unknown, after: unknown, key?: string): unknown {
  if (isDeepStrictEqual(before, after)) return node;
  if (isMap(node) && isObject(before) && isObject(after)) patchMap(node, before, after);
  else if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) patchList(node, before, after);
  else return withCommentsOf(node, nodeFor(after, key));
  return node;
}

/**
 * Carries the difference between two values over to the YAML text of the first. Comments stay, and
 * so does the layout of the lines that do not change.
 */
export function patchYaml(text: string, before: object, after: object): string {
  const document = parseDocument(text, { merge: true });
  const style = styleOf(document, text);
  const printed = document.toString(style);
  const plain = (value: object): unknown => JSON.parse(JSON.stringify(value));
  patched(document.contents, plain(before), plain(after));
  return restoreLayout(text, printed, document.toString(style));
}
