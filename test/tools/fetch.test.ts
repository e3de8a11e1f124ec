// Every address that these tests name is that of a server which they started on loopback.
import { expect, test } from 'vitest';
import { createFetchUrl, type FetchOptions } from '../../src/tools/builtin/fetch.ts';
import { sandbox } from '../support/sandbox.ts';
import { serve, toolsOf } from './support.ts';

const LOOPBACK = [{ address: '127.0.0.1', family: 4 }];

function fetchWith(options: Partial<FetchOptions>, url: string, env = {}) {
  const workspace = { ...sandbox().workspace(), env };
  const context = { workspace, signal: new AbortController().signal, attachments: [], ownFiles: {} };
  return createFetchUrl({ allowPrivateNetwork: false, ...options })({ url }, context);
}

test('loopback is refused however it is spelled, and the flag is named', async () => {
  const { port, requests } = await serve();
  const { call } = await toolsOf(sandbox(), { tools: ['fetch_url'] });
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
    const result = await call('fetch_url', { url: `http://${host}:${port}/` });
    expect(result).toEqual({ isError: true, text: expect.stringContaining('--allow-private-network') });
  }
  expect(requests).toEqual([]);
});

test('with the opt-in, a page is given as text', async () => {
  const page = '<script>x()</script><h1>News</h1><p>A &amp; <a href="/b">B</a></p>';
  const { url } = await serve((_, response) => response.setHeader('content-type', 'text/html').end(page));
  const { call } = await toolsOf(sandbox(), { tools: ['fetch_url'] }, { allowPrivateNetwork: true });
  expect(await call('fetch_url', { url })).toEqual({ text: 'News\n\nA & B [/b]' });
  expect(await call('fetch_url', { url: 'file:notes.txt' })).toMatchObject({ isError: true });
});

test('a name is judged by what it resolves to when the socket connects', async () => {
  const { port, requests } = await serve();
  await expect(fetchWith({ resolve: async () => LOOPBACK }, `http://shop.test:${port}/`)).rejects.toThrow(
    'shop.test is a private',
  );
  expect(requests).toEqual([]);
});

test.each(['127.0.0.1', 'shop.test'])('a redirect to %s is judged again', async (host) => {
  const { port, requests } = await serve((_, response) =>
    response.writeHead(302, { location: `http://${host}:${port}/inner` }).end(),
  );
  let checks = 0;
  const options = { resolve: async () => LOOPBACK, isAllowed: () => checks++ === 0 };
  await expect(fetchWith(options, `http://shop.test:${port}/outer`)).rejects.toThrow(`${host} is a private`);
  expect(requests.map(({ url }) => url)).toEqual(['/outer']);
});

test('a proxy is no way around the guard', async () => {
  const proxy = await serve();
  const fetching = fetchWith({ resolve: async () => LOOPBACK }, `http://shop.test:${proxy.port}/`, {
    HTTP_PROXY: proxy.url,
  });
  await expect(fetching).rejects.toThrow('is a private');
  expect(proxy.requests).toEqual([]);
});
