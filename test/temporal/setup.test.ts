// These need neither the packages nor a server.
import { describe, expect, test } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import { refuseSecrets } from '../../src/runners/temporal/secrets.ts';
import { clusterOf, unreachable } from '../../src/hosts/temporal/cluster.ts';
import { requirePackages } from '../../src/hosts/temporal/packages.ts';
import { sandbox } from '../support/sandbox.ts';
import { agent } from './support.ts';

describe('the connection', () => {
  const cluster = (env: Record<string, string>, flags = {}) =>
    clusterOf({ ...sandbox({ 'crt.pem': 'CRT' }).workspace(), env }, flags);

  test("a failure is told without the SDK's dump of it", () => {
    const dump =
      'tonic::transport::Error(Transport, ConnectError(Os { code: 111, message: "Connection refused" }))';
    expect(unreachable(cluster({}, { temporal: 'a:1' }), new Error(dump)).message).toBe(
      'Temporal at a:1 cannot be used: Connection refused',
    );
  });

  test('a flag wins over its variable', () => {
    const env = { TEMPORAL_ADDRESS: 'a:1', TEMPORAL_NAMESPACE: 'n', TEMPORAL_TASK_QUEUE: 'q' };
    expect(cluster(env)).toEqual({
      connection: { address: 'a:1', tls: false },
      namespace: 'n',
      taskQueue: 'q',
    });
    expect(cluster(env, { temporal: '[::1]:2', namespace: 'm', taskQueue: 'r' })).toMatchObject({
      connection: { address: '[::1]:2' },
      namespace: 'm',
      taskQueue: 'r',
    });
  });

  test('a key or a certificate turns TLS on, unless it is turned off', () => {
    expect(cluster({ TEMPORAL_API_KEY: 'k' }).connection).toMatchObject({ apiKey: 'k', tls: {} });
    expect(cluster({ TEMPORAL_API_KEY: 'k' }).connection.tls).not.toBe(false);
    expect(cluster({ TEMPORAL_API_KEY: 'k', TEMPORAL_TLS: 'false' }).connection.tls).toBe(false);
    const pair = { TEMPORAL_TLS_CLIENT_CERT_PATH: 'crt.pem', TEMPORAL_TLS_CLIENT_KEY_DATA: 'KEY' };
    expect(cluster(pair).connection.tls).toEqual({
      clientCertPair: { crt: Buffer.from('CRT'), key: Buffer.from('KEY') },
    });
  });

  test.each([
    [{ TEMPORAL_ADDRESS: 'http://a:1' }, /not the address/],
    [{ TEMPORAL_TLS_CLIENT_CERT_PATH: 'crt.pem' }, /go together/],
    [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'absent.pem' }, /SERVER_CA_CERT_PATH cannot be read/],
  ])('%o is refused', (env, message) => expect(() => cluster(env)).toThrow(message));
});

test.each([
  ['clone', /npm install --no-save --prefix ".*clone" @temporalio\/client@1.28 @temporalio\/worker@/],
  ['app/node_modules/muster-agents', /npm install --prefix ".*app" @temporalio/],
  ['lib/node_modules/muster-agents', /npm install --global @temporalio/],
])('a Muster in %s gets its own install line', (root, hint) => {
  const box = sandbox({ 'app/package.json': '{}' });
  expect(() => requirePackages('worker', box.path(root))).toThrow(
    expect.objectContaining({ code: 'missing_package', hint: expect.stringMatching(hint) }),
  );
});

test('--task-queue alone does not run the agent here by mistake', async () => {
  const box = sandbox({ 'a.yaml': agent('a') });
  const { code, stderr } = await box.muster(['run', 'a.yaml', 'Go.', '--task-queue', 'q']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('without --temporal')]);
});

describe('a secret in a plan', () => {
  const tool = (header: string) =>
    `tools: { t: { description: T., http: { url: "https://example.com", headers: { Authorization: "${header}" } } } }`;
  async function check(more: string, library = tool('Bearer ${TOKEN}')) {
    const workspace = sandbox({
      'a.yaml': agent('a', `tools: [t]\n${more}`),
      'tool_library.yaml': library,
    }).workspace();
    refuseSecrets(await openApp(workspace).plan('./a.yaml'), { MY_KEY: 'of-this-machine' });
  }

  test.each([
    'model: { name: openai/x, api_key: abc123abc }',
    'model: { name: openai/x, api_key: "${KEY:-abc123abc}" }',
    'mcp_servers: { s: { command: x, args: [--token, abc123abc] } }',
    'mcp_servers: { s: { url: "https://me:abc123abc@example.com" } }',
    'description: It holds of-this-machine.',
  ])('is refused: %s', (more) => expect(check(more)).rejects.toThrow('The agent a holds a secret'));

  test('is refused in a tool', () =>
    expect(check('', tool('Bearer abc123abc'))).rejects.toThrow('The tool t holds'));

  test('is not a variable, or the word that a local server takes for a key', () =>
    expect(check('model: { name: openai/x, api_key: none }')).resolves.toBeUndefined());
});
