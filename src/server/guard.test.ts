import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { checkHostAndOrigin } from './guard.ts';
import { DEFAULT_LIMITS } from './settings.ts';

test.each([
  ['192.0.2.7:8080', 200],
  ['[2001:db8::1]:8080', 200],
  ['Agents.Example', 200],
  ['evil.example', 403],
  ['192.0.2.7.evil.example', 403],
  ['', 403],
])('a server that is open to other machines answers the Host %j with %i', async (host, status) => {
  const settings = { host: '0.0.0.0', port: 8080, allowedHosts: ['agents.example'], limits: DEFAULT_LIMITS };
  const app = new Hono().use(checkHostAndOrigin(settings)).get('/', (context) => context.text(''));
  expect((await app.request('/', { headers: { host } })).status).toBe(status);
});
