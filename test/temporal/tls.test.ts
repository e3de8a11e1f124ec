import { once } from 'node:events';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { localhostCertificate } from '../support/certificate.ts';
import { sandbox } from '../support/sandbox.ts';
import { agent, newQueue, workerFor } from './support.ts';
import { SERVER } from './workers.ts';

/** The development server has no TLS, so this stands in front of it, and demands a client certificate. */
async function startGateway({ cert, key }: { cert: string; key: string | Buffer }) {
  const authorizations = new Set<string | undefined>();
  const upstream = connect(`http://${SERVER}`);
  const server = createSecureServer({ cert, key, ca: cert, requestCert: true, rejectUnauthorized: true });
  server.on('stream', (stream, { authorization, ...headers }) => {
    authorizations.add(authorization);
    const request = upstream.request({ ...headers, ':scheme': 'http' });
    let trailers = {};
    request.on('trailers', (sent) => (trailers = sent));
    request.on('response', (response) => {
      if (stream.destroyed) return;
      const isWhole = 'grpc-status' in response;
      stream.respond(response, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) request.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('error', () => request.destroy()).pipe(request.on('error', () => stream.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    upstream.destroy();
    server.close();
  });
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, authorizations };
}

describe.runIf(SERVER)('on Temporal', { timeout: 180_000 }, () => {
  test('the client and the worker use TLS, a client certificate and a key', async () => {
    const identity = localhostCertificate();
    const box = sandbox({ 'a.yaml': agent('a'), 'cert.pem': identity.cert, 'key.pem': String(identity.key) });
    await box.model(['Done.']);
    const gateway = await startGateway(identity);
    const flags = newQueue().with(1, gateway.address);
    const env = {
      TEMPORAL_API_KEY: 'key-of-the-namespace',
      TEMPORAL_TLS_SERVER_NAME: 'localhost',
      TEMPORAL_TLS_SERVER_CA_CERT_DATA: identity.cert,
      TEMPORAL_TLS_CLIENT_CERT_PATH: box.path('cert.pem'),
      TEMPORAL_TLS_CLIENT_KEY_PATH: box.path('key.pem'),
    };
    await workerFor(box, flags, env);
    const run = (changes = {}) =>
      box.muster(['run', 'a.yaml', 'Go.', '--json', ...flags], { env: { ...env, ...changes } });
    expect((await run()).json.output).toBe('Done.');
    expect([...gateway.authorizations]).toEqual(['Bearer key-of-the-namespace']);

    const untrusted = await run({ TEMPORAL_TLS_SERVER_CA_CERT_DATA: localhostCertificate().cert });
    expect(untrusted.json.error.code).toBe('network_failed');
  });
});
