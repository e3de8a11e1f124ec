import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { HttpCall } from '../../core/tool.ts';
import { buildRequest } from './http-request.ts';

const build = (call: Partial<HttpCall>, args = {}) =>
  buildRequest(
    { url: 'http://shop.test/', ...call },
    { env: { V: 'secret' }, parameters: { a: {}, b: {} }, args },
  );

test('a value arrives unchanged in a path, a query and each kind of body', () => {
  const value = fc.string({
    minLength: 1,
    unit: fc.constantFrom(...Array.from('/?#&=%"\\\n +é'), '../', '${V}', '{b}'),
  });
  const property = fc.property(value, (a) => {
    const { url, body } = build(
      { url: 'http://shop.test/x/{a}/y?p={a}', query: { q: '{a}' }, body: { t: '<{a}>' } },
      { a },
    );
    expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'x', a, 'y']);
    expect(Object.fromEntries(url.searchParams)).toEqual({ p: a, q: a });
    expect(JSON.parse(body!)).toEqual({ t: `<${a}>` });
    expect(JSON.parse(build({ body: '{"t": "{a}"}' }, { a }).body!)).toEqual({ t: a });
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
    expect([...new URLSearchParams(build({ headers, body: 't={a}' }, { a }).body)]).toEqual([['t', a]]);
  });
  fc.assert(property, { seed: 1 });
});

test('a value cannot add structure to JSON that is written as text', () => {
  const call = { body: '{"t": {a}, "admin": false}' };
  expect(JSON.parse(build(call, { a: '1, 2' }).body!)).toEqual({ t: '1, 2', admin: false });
  expect(JSON.parse(build(call, { a: { n: 'x' } }).body!)).toEqual({ t: { n: 'x' }, admin: false });
});

test.each(['..', '.', '', undefined])('%j cannot stand for a segment of the path', (a) => {
  expect(() => build({ url: 'http://shop.test/orders/{a}' }, { a })).toThrow('No request was sent');
});

test('a header takes no line break', () => {
  expect(() => build({ headers: { 'X-Note': '{a}' } }, { a: 'x\r\nX-Admin: 1' })).toThrow('line break');
});

test('a value keeps its type, a list repeats its key, and what is not given is left out', () => {
  const request = build(
    { query: { a: '{a}', b: '{b}' }, headers: { b: '{b}' }, body: { a: '{a}', b: '{b}' } },
    { a: [1, 2] },
  );
  expect(request).toMatchObject({ method: 'POST', url: { search: '?a=1&a=2' }, body: '{"a":[1,2]}' });
  expect(request.headers).not.toHaveProperty('b');
});
