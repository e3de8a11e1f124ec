import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { isRunning, library, PATIENT, serve, takes, toolsOf } from './support.ts';

async function toolOf(definition: object, files = {}, env = {}) {
  const box = sandbox({ ...library({ it: { description: 'A tool.', ...definition } }), ...files });
  Object.assign(box.env, env);
  const tools = await toolsOf(box, { tools: ['it'] }, { file: './agents/a/agent.yaml' });
  return { box, list: tools.list, call: (args = {}, options = {}) => tools.call('it', args, options) };
}

describe('a command', () => {
  const script = (source: string, more = {}, env = {}) =>
    toolOf(
      { command: ['node', './it.cjs', '{id}'], parameters: takes('id'), ...more },
      { 'it.cjs': source },
      env,
    );

  test("runs in the library's folder with the value as one argument, and only the declared variables", async () => {
    const source =
      'console.log(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env }))';
    const env = { GREETING: '${HELLO}', API_TOKEN: '${VAULT}' };
    const { box, call } = await script(
      source,
      { env },
      { HELLO: 'good morning', VAULT: 'hunter2hunter2', OTHER: 'x' },
    );
    const id = 'a b; $(echo c) "${HELLO}" {id}';
    const { data, text } = await call({ id });
    expect(data).toMatchObject({
      args: [id],
      cwd: box.dir,
      env: { GREETING: 'good morning', API_TOKEN: '[redacted]' },
    });
    expect(text).not.toMatch(/"OTHER"|hunter2/);
  });

  test('a failure is a result with the code and the output', async () => {
    const { call } = await script('console.error("no such order"); process.exit(3)');
    expect(await call()).toEqual({ isError: true, text: 'The command exited with code 3.\nno such order' });
    const missing = await toolOf({ command: ['no-such-program'] });
    expect(await missing.call()).toEqual({ isError: true, text: expect.stringContaining('no such program') });
  });

  test('endless output and endless waiting are both stopped, with a note', async () => {
    const loud = await script('const go = () => process.stdout.write("x".repeat(1e5), go); go()');
    const { text } = await loud.call();
    expect(text).toMatch(/^The command was stopped after writing more than 10 MiB.*\[Truncated/s);
    expect(text.length).toBeLessThan(51_000);
    const idle = await script('setTimeout(() => {}, 60000)', { timeout_seconds: 1 });
    expect(await idle.call()).toEqual({
      isError: true,
      text: 'The command was stopped at its time limit of 1 s.',
    });
  });

  test('what it leaves running is ended with it', async () => {
    const { call } = await script(`
      const child = require('child_process').spawn('node', ['-e', 'setTimeout(() => {}, 60000)'], { stdio: 'inherit' });
      child.unref();
      console.log(child.pid);`);
    const pid = Number((await call()).text);
    expect(pid).toBeGreaterThan(0);
    await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
  });

  test('cancelling rejects, and so does an unset variable', async () => {
    const { call } = await script('setTimeout(() => {}, 60000)');
    await expect(call({}, { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    const unset = await script('', { env: { KEY: '${UNSET}' } });
    const error = { code: 'missing_variable', message: expect.stringMatching(/UNSET.*tools\.it\.env\.KEY/) };
    await expect(unset.list()).rejects.toMatchObject(error);
    await expect(unset.call()).rejects.toMatchObject(error);
  });

  test('one that needs review never runs', async () => {
    const { box, call } = await script('require("fs").writeFileSync("ran", "")', { status: 'needs_review' });
    expect(await call()).toEqual({ isError: true, text: expect.stringContaining('needs review') });
    expect(() => box.read('ran')).toThrow('ENOENT');
  });
});

describe('an HTTP call', () => {
  test('sends the values and the secret, and hides the secret in the answer', async () => {
    const { url, requests } = await serve();
    const http = {
      url: `${url}/orders/{id}`,
      headers: { 'X-Shop': '${SHOP}' },
      query: { key: '${A_KEY}' },
      body: { n: '{n}' },
    };
    const { call } = await toolOf(
      { http, parameters: takes('id', 'n') },
      {},
      { SHOP: 'very-private', A_KEY: 'also/private' },
    );
    const { text } = await call({ id: 'a/b', n: 2 });
    expect(requests).toMatchObject([
      {
        method: 'POST',
        url: '/orders/a%2Fb?key=also%2Fprivate',
        body: '{"n":2}',
        headers: { 'x-shop': 'very-private' },
      },
    ]);
    expect(text).not.toContain('private');
  });

  test('follows a redirect within its origin only, and reports a failing status', async () => {
    const other = await serve();
    const { url } = await serve((request, response) => {
      if (request.url === '/old') return response.writeHead(301, { location: '/new' }).end();
      if (request.url === '/away') return response.writeHead(302, { location: other.url }).end();
      if (request.url === '/new')
        return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('[1]'));
      if (request.url !== '/slow') return response.writeHead(404).end('Nothing here.');
    });
    const { call } = await toolOf({
      http: { url: `${url}/{page}` },
      parameters: takes('page'),
      timeout_seconds: 2,
    });
    expect(await call({ page: 'old' })).toEqual({ text: '[1]', data: [1] });
    expect(await call({ page: 'away' })).toEqual({
      isError: true,
      text: expect.stringContaining('not followed'),
    });
    expect(await call({ page: 'gone' })).toEqual({
      isError: true,
      text: 'HTTP 404 Not Found\nNothing here.',
    });
    expect(await call({ page: 'slow' })).toEqual({
      isError: true,
      text: expect.stringContaining('time limit'),
    });
    expect(other.requests).toEqual([]);
  });
});

describe('a module', () => {
  const source = `
    let calls = 0;
    export default async ({ act }) => {
      if (act === 'throw') throw new Error('No such order.');
      if (act === 'exit') process.exit(5);
      while (act === 'spin');
      if (act === 'print') console.log('noise');
      return act === 'say' ? 'hello' : { calls: ++calls };
    };`;

  test('gives text or a value, keeps its state, and survives its own faults', async () => {
    const { call } = await toolOf({ module: './it.mjs' }, { 'it.mjs': source });
    expect(await call({ act: 'say' })).toEqual({ text: 'hello' });
    await call();
    expect(await call()).toEqual({ text: '{"calls":2}', data: { calls: 2 } });
    expect(await call({ act: 'throw' })).toEqual({ isError: true, text: 'No such order.' });
    expect(await call({ act: 'exit' })).toEqual({ isError: true, text: expect.stringContaining('code 5') });
    await expect(call({ act: 'spin' }, { signal: AbortSignal.timeout(300) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    expect(await call()).toMatchObject({ data: { calls: 1 } });
  });

  test('what it prints stays out of the result of a run', async () => {
    const { box } = await toolOf({ module: './it.mjs', read_only: true }, { 'it.mjs': source });
    await box.model([{ calls: [['it', { act: 'print' }]] }, 'Done.']);
    const { json, stderr } = await box.muster(['run', 'a', 'go', '--json']);
    expect(json.output).toBe('Done.');
    expect(stderr).toContain('noise');
  });
});
