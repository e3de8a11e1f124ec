import { getEventListeners, once } from 'node:events';
import { expect, test } from 'vitest';
import { createFetch, httpFollow, httpRequest, readBody } from '../../src/system/http.ts';
import { failureOf, json, serve } from './support.ts';

const env = {};
const redirect = (location: string) => json({}, 302, { location });

test('a redirect to another origin leaves secret headers behind', async () => {
  const other = await serve(json('arrived'));
  const first = await serve(redirect('/next'), redirect(other.url));
  const response = await httpFollow(first.url, {
    env,
    headers: { authorization: 'secret', range: 'bytes=0-' },
  });
  expect(String(await readBody(response, 100))).toBe('"arrived"');
  expect(first.requests[1]).toMatchObject({ url: '/next', headers: { authorization: 'secret' } });
  expect(other.requests[0]?.headers).toMatchObject({ range: 'bytes=0-' });
  expect(other.requests[0]?.headers).not.toHaveProperty('authorization');
});

test('redirects end, and never leave HTTP', async () => {
  const { url } = await serve(redirect('file:///notes.txt'), redirect('/'));
  expect((await failureOf(httpFollow(url, { env }))).code).toBe('invalid_input');
  expect((await failureOf(httpFollow(url, { env }))).message).toContain('more than 10 times');
});

test('a body past its limit is refused', async () => {
  const { url } = await serve(json('x'.repeat(100)));
  expect((await failureOf(readBody(await httpRequest(url, { env }), 50))).code).toBe('too_large');
});

test('a server that falls silent is given up on, before its headers or after them', async () => {
  const { url } = await serve(
    () => {},
    (response) => response.write('A start'),
  );
  const error = await failureOf(httpRequest(`${url}/path?key=secret`, { env, idleSeconds: 0.2 }));
  expect(error).toMatchObject({
    message: `Could not reach ${url}/path: no answer for 0.2 seconds`,
    retryable: false,
  });
  await expect(readBody(await httpRequest(url, { env, idleSeconds: 0.5 }), 100)).rejects.toThrow('no answer');
});

test('a connection that never comes is given up on', async () => {
  const options = { env, connectSeconds: 0.05, lookup: () => {} };
  expect((await failureOf(httpRequest('http://silent.test', options))).message).toContain(
    'no connection for',
  );
});

test('cancelling ends a request before it starts, while it waits, and while its body comes', async () => {
  const reason = new Error('Enough.');
  const [waiting, reading] = [new AbortController(), new AbortController()];
  const { url, requests } = await serve(
    () => waiting.abort(reason),
    (response) => response.write('A start'),
  );
  await expect(httpRequest(url, { env, signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  await expect(httpRequest(url, { env, signal: waiting.signal })).rejects.toBe(reason);
  const body = readBody(await httpRequest(url, { env, signal: reading.signal }), 100);
  reading.abort(reason);
  await expect(body).rejects.toBe(reason);
  expect(await Promise.all(requests.map(({ closed }) => closed))).toHaveLength(2);
});

test('a finished request leaves no listener on its signal', async () => {
  const { url } = await serve(json('Fine.'));
  const { signal } = new AbortController();
  await once((await httpRequest(url, { env, signal })).resume(), 'close');
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('createFetch sends and answers as fetch does', async () => {
  const { url, requests } = await serve(json({ ok: true }, 201, { 'x-id': '7' }), (response) =>
    response.writeHead(204).end(),
  );
  const response = await createFetch(env)(url, {
    method: 'PUT',
    headers: { 'X-Team': 'a' },
    body: '{"n":1}',
  });
  expect([response.status, response.headers.get('x-id'), await response.json()]).toEqual([
    201,
    '7',
    { ok: true },
  ]);
  expect(requests).toMatchObject([{ headers: { 'x-team': 'a' }, body: { n: 1 } }]);
  expect((await createFetch(env)(url)).body).toBeNull();
});

test('a request that may have had effects is not sent again when its connection closes', async () => {
  const { url, requests } = await serve(json('Fine.'), (response) => response.destroy());
  await once((await httpRequest(url, { env })).resume(), 'close');
  expect((await failureOf(httpRequest(url, { env, method: 'POST' }))).code).toBe('network_failed');
  expect(requests).toHaveLength(2);
});

test('a connection made while the process was busy is not taken for one that never came', async () => {
  const { url } = await serve(json('arrived'));
  // From here the event loop goes to its timers before it looks at any socket.
  await new Promise((resolve) => setImmediate(resolve));
  const response = httpRequest(url, { env, connectSeconds: 0.05 });
  await new Promise((resolve) => process.nextTick(resolve));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  expect(String(await readBody(await response, 100))).toBe('"arrived"');
});
