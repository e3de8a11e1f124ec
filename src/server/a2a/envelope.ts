// Where the SDK's reading of a JSON-RPC request differs from the specification's.
import { A2A_ERROR_CODE } from '@a2a-js/sdk/errors';
import { isObject, type JsonObject } from '../../core/json.ts';

/** A patch number has no bearing on the protocol, and no version at all means 0.3. */
const KNOWN_VERSION = /^((1\.0|0\.3)(\.\d+)?)?$/;

/** `request` is absent when the body is not JSON. */
export function faultOf(request: unknown, version = ''): { code: number; message: string } | undefined {
  if (request === undefined) return { code: A2A_ERROR_CODE.PARSE_ERROR, message: 'The body is not JSON.' };
  if (!isObject(request) || request.jsonrpc !== '2.0' || typeof request.method !== 'string') {
    const message = 'Send one JSON-RPC request: an object with jsonrpc "2.0" and a method.';
    return { code: A2A_ERROR_CODE.INVALID_REQUEST, message };
  }
  if (KNOWN_VERSION.test(version)) return undefined;
  return { code: A2A_ERROR_CODE.VERSION_NOT_SUPPORTED, message: 'Send an A2A-Version of 1.0 or 0.3.' };
}

/** Servers of version 0.3 wait for the answer unless they are told not to, and their clients count on it. */
export function blockingByDefault(request: JsonObject): JsonObject {
  const { params } = request;
  if (!isObject(params) || !isObject(params.configuration)) return request;
  const configuration = { ...params.configuration, blocking: params.configuration.blocking ?? true };
  return { ...request, params: { ...params, configuration } };
}
