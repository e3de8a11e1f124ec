import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { LLMock } from '@copilotkit/aimock';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { localhostCertificate } from '../support/certificate.ts';
import { KEY, listen, said, toEvents } from './support.ts';

const AGENT = { 'agent.yaml': 'name: greeter\ninstruction: Be brief.\n' };
const RUN = ['run', './agent.yaml', 'Hello'];

test.each([
  ['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '/v1/messages'],
  ['GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', '/v1beta/models/'],
])("%s alone picks that provider's default model", async (keyVariable, endpointVariable, path) => {
  const mock = new LLMock({ port: 0 }).onMessage('Hello', { content: 'Good day.' });
  await mock.start();
  onTestFinished(() => mock.stop());
  const run = await sandbox(AGENT).muster(RUN, { env: { [keyVariable]: KEY, [endpointVariable]: mock.url } });
  expect(run).toMatchObject({ code: 0, stdout: 'Good day.\n' });
  expect(mock.getLastRequest()?.path).toContain(path);
});

test('a missing key fails the run with its variable and --model', async () => {
  const run = await sandbox(AGENT).muster([...RUN, '--model', 'anthropic/any']);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/ANTHROPIC_API_KEY[^]*--model/) });
});

describe('HTTPS_PROXY', () => {
  async function behindProxy(onTunnel?: (client: Duplex) => void) {
    const certificate = localhostCertificate();
    const port = await listen(
      createTlsServer(certificate, (_, response) => response.end(toEvents([said('Good day.')]))),
    );
    const tunnels: { target?: string; headers: object }[] = [];
    // Whatever it is asked for, it connects only to the server above.
    const proxy = createServer().on('connect', ({ url, headers }, client) => {
      tunnels.push({ target: url, headers });
      onTestFinished(() => void client.destroy());
      if (onTunnel) return onTunnel(client.on('error', () => {}));
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connect(port, '127.0.0.1'), client, () => {});
    });
    const box = sandbox({ ...AGENT, 'ca.pem': certificate.cert });
    Object.assign(box.env, {
      MUSTER_MODEL: 'openai/small',
      OPENAI_API_KEY: KEY,
      OPENAI_BASE_URL: `https://localhost:${port}/v1`,
      HTTPS_PROXY: `http://me:proxy-password@127.0.0.1:${await listen(proxy)}`,
      NODE_EXTRA_CA_CERTS: box.path('ca.pem'),
    });
    return { box, port, proxy, tunnels };
  }

  test('carries the call in a tunnel that does not show it the key', async () => {
    const { box, port, tunnels } = await behindProxy();
    expect(await box.muster(RUN)).toMatchObject({ code: 0, stdout: 'Good day.\n' });
    const headers = { 'proxy-authorization': `Basic ${btoa('me:proxy-password')}` };
    expect(tunnels).toMatchObject([{ target: `localhost:${port}`, headers }]);
    expect(JSON.stringify(tunnels)).not.toContain(KEY);
  });

  test('is passed by for a host in NO_PROXY', async () => {
    const { box, tunnels } = await behindProxy();
    expect(await box.muster(RUN, { env: { NO_PROXY: 'localhost' } })).toMatchObject({ code: 0 });
    expect(tunnels).toEqual([]);
  });

  test('does not excuse an unknown certificate', async () => {
    const { box, tunnels } = await behindProxy();
    const { code, stderr } = await box.muster(RUN, { env: { NODE_EXTRA_CA_CERTS: undefined } });
    expect([code, tunnels.length]).toEqual([1, 1]);
    expect(stderr).toContain('NODE_EXTRA_CA_CERTS');
    expect(stderr).not.toContain('proxy-password');
  });

  test('is named when it refuses the password', async () => {
    const { box } = await behindProxy((client) =>
      client.end('HTTP/1.1 407 Who are you\r\ncontent-length: 0\r\n\r\n'),
    );
    expect(await box.muster(RUN)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/407[^]*HTTPS_PROXY/),
    });
  });

  // Windows cannot send a process Ctrl-C.
  test.runIf(process.platform !== 'win32')('does not hold up Ctrl-C when it hangs', async () => {
    const { box, proxy } = await behindProxy(() => {});
    const run = box.muster(RUN);
    await once(proxy, 'connect');
    run.child.kill('SIGINT');
    expect((await run).code).toBe(130);
  });
});
