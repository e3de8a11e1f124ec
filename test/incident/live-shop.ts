// Three services that call each other over HTTP, report to Prometheus, and have customers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

const BUCKETS = [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, Infinity];
const WORK_MS = 30;

async function startService(name: string, next?: { name: string; host: string }) {
  const durations: number[] = [];
  const metrics = () =>
    [
      '# TYPE http_request_duration_seconds histogram',
      ...BUCKETS.map(
        (bound) =>
          `http_request_duration_seconds_bucket{code="200",le="${bound === Infinity ? '+Inf' : bound}"} ${durations.filter((one) => one <= bound).length}`,
      ),
      `http_request_duration_seconds_sum{code="200"} ${durations.reduce((sum, one) => sum + one, 0)}`,
      `http_request_duration_seconds_count{code="200"} ${durations.length}`,
      ...(next ? [`http_client_requests_total{upstream="${next.name}"} ${durations.length}`] : []),
      '',
    ].join('\n');
  const service = { name, host: '', workMs: WORK_MS };
  const server = createServer(async (request, response) => {
    if (request.url === '/metrics')
      return void response.setHeader('content-type', 'text/plain; version=0.0.4').end(metrics());
    const began = performance.now();
    await sleep(service.workMs);
    if (next) await visit(next.host);
    durations.push((performance.now() - began) / 1000);
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  service.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return service;
}

/** It fails only when the test has ended. */
const visit = (host: string) => fetch(`http://${host}/`).then((reply) => reply.text(), String);

export async function startShop() {
  const ledger = await startService('ledger');
  const orders = await startService('orders', ledger);
  const storefront = await startService('storefront', orders);
  const customers = setInterval(() => void visit(storefront.host), 100);
  onTestFinished(() => clearInterval(customers));
  return { storefront, orders, ledger };
}
