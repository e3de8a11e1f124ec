// What OpenTelemetry's JSON for traces, logs and metrics has in common. Its keys come in camel case or in snake case.
import { isObject, type JsonObject } from '../../../core/json.ts';
import { fieldsOf, type Fields } from './fields.ts';
import { listAt, textOf } from './json.ts';

const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export function valueAt(parent: JsonObject, key: string): unknown {
  return parent[key] ?? parent[snakeCase(key)];
}

export function itemsAt(parent: unknown, ...keys: string[]): JsonObject[] {
  return listAt(parent, ...keys, ...keys.map(snakeCase));
}

/** OTLP wraps each value in its type, and Jaeger does not. */
export function plainValue(value: unknown): unknown {
  if (!isObject(value)) return value;
  const map = valueAt(value, 'kvlistValue');
  if (map) return attributesOf(listAt(map, 'values'));
  const list = valueAt(value, 'arrayValue');
  return list ? listAt(list, 'values').map(plainValue) : Object.values(value)[0];
}

export function attributesOf(list: JsonObject[]): JsonObject {
  return Object.fromEntries(list.map(({ key, value }) => [textOf(key), plainValue(value)]));
}

export function ownerOf({ resource }: JsonObject): Pick<Fields, 'service' | 'instance'> {
  const { service, instance } = fieldsOf(attributesOf(listAt(resource, 'attributes')));
  return { service, instance };
}

/** Protobuf's JSON writes ids in Base64, while logs have them in hexadecimal. */
export function hexId(id: string): string {
  return id.endsWith('=') ? Buffer.from(id, 'base64').toString('hex') : id;
}
