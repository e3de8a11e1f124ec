import { dirname, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { MusterError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { readDocument } from './document.ts';

/** A map in an OpenAPI document, with the file that its references start from. */
export interface Located {
  node: JsonObject;
  origin: string;
}

/** Follows `$ref` to the map that it names. Anything that is not a map gives an empty one. */
export type Follow = (value: unknown, origin: string) => Located;

const MAX_HOPS = 32;

export const isUrl = (text: string): boolean => /^https?:\/\//i.test(text);

function broken(reference: string, why: string): MusterError {
  return new MusterError('invalid_file', `the reference ${reference} ${why}`);
}

function pointAt(document: unknown, pointer: string): unknown {
  let value = document;
  for (const token of pointer.split('/').slice(1)) {
    const key = unescape(token).replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

/** A document on disk may refer to other files. Nothing is ever fetched on a document's say-so. */
export function createFollow(root: JsonObject, rootOrigin: string): Follow {
  const documents = new Map<string, unknown>([[rootOrigin, root]]);

  function follow(value: unknown, origin: string, hops = 0): Located {
    if (!isObject(value)) return { node: {}, origin };
    const { $ref: reference, description } = value;
    if (typeof reference !== 'string') return { node: value, origin };
    if (hops === MAX_HOPS) throw broken(reference, 'goes round in a circle');

    const [path = '', pointer = ''] = reference.split('#');
    if (path && (isUrl(path) || isUrl(origin)))
      throw broken(reference, 'is remote; bundle the document first');
    const file = path ? resolve(dirname(origin), unescape(path)) : origin;
    if (!documents.has(file)) documents.set(file, readDocument(file));
    const target = pointAt(documents.get(file), pointer);
    if (target === undefined) throw broken(reference, 'points at nothing');
    const found = follow(target, file, hops + 1);
    return description === undefined ? found : { ...found, node: { ...found.node, description } };
  }
  return (value, origin) => follow(value, origin);
}
