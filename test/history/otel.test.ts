import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { tracesEndpoint } from '../../src/history/otel/settings.ts';
import { sandbox } from '../support/sandbox.ts';
import { appIn, PROJECT, say } from './support.ts';

async function startCollector(status = 200) {
  const posts: { url?: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    posts.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { posts, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function tracedBox(env: Record<string, string>, status?: number) {
  const box = sandbox(PROJECT);
  const collector = await startCollector(status);
  await box.model([
    { calls: [['look', { at: 'private-sky' }]], usage: [7, 3] },
    'private-answer scripted-key',
  ]);
  Object.assign(box.env, { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }, env);
  return { box, posts: collector.posts };
}

async function runAndClose(box: ReturnType<typeof sandbox>) {
  const app = appIn(box);
  const { status } = await app.run(await app.plan('./a.yaml'), say('private-question'));
  await app.close();
  return { status, warnings: app.warnings };
}

test('a run is one trace in the GenAI conventions, with nothing of what was said', async () => {
  const { box, posts } = await tracedBox({
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Basic%20a=,x-team=b',
    OTEL_SERVICE_NAME: 'desk',
    TRACEPARENT: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`,
  });
  await runAndClose(box);

  expect(posts).toMatchObject([{ url: '/v1/traces', headers: { authorization: 'Basic a=', 'x-team': 'b' } }]);
  expect(String(posts[0].body)).not.toContain('private');
  const [{ resource, scopeSpans }] = JSON.parse(String(posts[0].body)).resourceSpans;
  expect(resource.attributes).toEqual([{ key: 'service.name', value: { stringValue: 'desk' } }]);
  const [root, chat] = scopeSpans[0].spans;
  const child = { traceId: 'a'.repeat(32), parentSpanId: root.spanId };
  expect(scopeSpans[0].spans).toMatchObject([
    { name: 'invoke_agent a', kind: 1, parentSpanId: 'b'.repeat(16) },
    { name: 'chat scripted', kind: 3, ...child },
    { name: 'execute_tool look', kind: 1, ...child },
    { name: 'chat scripted', kind: 3, ...child },
  ]);
  expect(chat.attributes).toEqual(
    expect.arrayContaining([
      { key: 'gen_ai.provider.name', value: { stringValue: 'openai' } },
      { key: 'gen_ai.usage.input_tokens', value: { intValue: 7 } },
    ]),
  );
});

test('the CLI sends protobuf by default, and content only on request and without secrets', async () => {
  const { box, posts } = await tracedBox({
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  });
  await box.muster(['run', './a.yaml', 'private-question', '--no-history']);

  expect(posts).toMatchObject([{ headers: { 'content-type': 'application/x-protobuf' } }]);
  const sent = String(gunzipSync(posts[0].body));
  for (const text of ['execute_tool look', 'private-question', 'private-sky', 'private-answer [redacted]']) {
    expect(sent).toContain(text);
  }
  expect(sent).not.toContain('scripted-key');
});

test.each([
  [{}, 403, 'Forbidden'],
  [{ OTEL_EXPORTER_OTLP_TIMEOUT: '200' }, 503, 'not sent'],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 200, 'grpc is not supported'],
])('traces that cannot be sent cost one warning (%j, %i)', async (env, status, reason) => {
  const { box } = await tracedBox(env, status);
  expect(await runAndClose(box)).toEqual({
    status: 'completed',
    warnings: [expect.stringContaining(reason)],
  });
});

test.each([
  [{}, undefined],
  [{ OTEL_SERVICE_NAME: 'a' }, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://c/x/' }, 'http://c/x/v1/traces'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://c', OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://d' }, 'http://d'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://c', OTEL_SDK_DISABLED: 'TRUE' }, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://c', OTEL_TRACES_EXPORTER: 'none' }, undefined],
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, 'http://localhost:4318/v1/traces'],
])('%j sends to %s', (env, endpoint) => {
  expect(tracesEndpoint(env)).toBe(endpoint);
});
