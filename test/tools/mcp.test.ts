import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { fixture, isRunning, library, PATIENT, toolsOf } from './support.ts';

const logOf = (box: Sandbox) => box.read('log').trim().split('\n');
const startsIn = (box: Sandbox) =>
  logOf(box).flatMap((line) => (line.startsWith('start') ? [Number(line.slice(6))] : []));
const stdio = (box: Sandbox, mode = '', more = {}) => ({
  command: 'node',
  args: [fixture('stdio.mjs'), ...(mode ? [mode] : [])],
  env: { LOG: box.path('log'), TOKEN: '${SHOP_TOKEN:-none}' },
  ...more,
});

describe('a server that takes 8 s to start', () => {
  test('works', async () => {
    const box = sandbox();
    const tools = await toolsOf(box, { mcp_servers: { shop: stdio(box, 'slow') } });
    expect(await tools.call('shop__echo', { text: 'at last' })).toEqual({ text: 'at last' });
  });
});

describe('over stdio', () => {
  test('offers every page of tools under safe, distinct names, and starts once for concurrent callers', async () => {
    const box = sandbox();
    Object.assign(box.env, { SHOP_TOKEN: 'a-long-secret', OTHER_KEY: 'undeclared' });
    const tools = await toolsOf(box, { mcp_servers: { shop: stdio(box) } });
    const impatient = new AbortController();
    const cancelled = tools.list(impatient.signal);
    setTimeout(() => impatient.abort(new Error('gave up')), 20);
    const [offered] = await Promise.all([
      tools.list(),
      tools.list(),
      expect(cancelled).rejects.toThrow('gave up'),
    ]);

    expect(offered).toHaveLength(8);
    expect(offered.slice(0, 3)).toMatchObject([
      { name: 'shop__echo', readOnly: true },
      { name: 'shop__orders_count', readOnly: true },
      { name: expect.stringMatching(/^shop__orders_count_\w{6}$/), readOnly: false },
    ]);
    expect(await tools.call('shop__orders_count')).toEqual({ text: '{"count":3}', data: { count: 3 } });
    expect(await tools.call(offered[2].name)).toEqual({ text: 'the other count' });
    expect(await tools.call('shop__refuse')).toEqual({ text: 'No such order.', isError: true });
    const { data: env } = await tools.call('shop__environment');
    expect(env).toMatchObject({ TOKEN: '[redacted]', PATH: expect.any(String) });
    expect(env).not.toHaveProperty('OTHER_KEY');
    expect(startsIn(box)).toHaveLength(1);
  });

  test('offers only the tools that are named, and warns of one that is missing', async () => {
    const box = sandbox();
    const tools = await toolsOf(box, { mcp_servers: { shop: stdio(box, '', { tools: ['echo', 'ecko'] }) } });
    expect((await tools.list()).map(({ name }) => name)).toEqual(['shop__echo']);
    expect(await tools.call('shop__charge')).toMatchObject({ isError: true });
    expect(tools.warnings).toEqual([expect.stringMatching(/no tool ecko.*: echo,/)]);
  });

  test('an exit at start gives the name, the code and the last lines, unless the server is optional', async () => {
    const box = sandbox();
    const strict = await toolsOf(box, { mcp_servers: { shop: stdio(box, 'fail') } });
    await expect(strict.list()).rejects.toMatchObject({
      code: 'mcp_failed',
      message: expect.stringMatching(/shop exited with code 1 at start.*the database is missing/s),
    });
    const lenient = await toolsOf(box, {
      mcp_servers: { shop: { command: 'no-such-server', optional: true } },
    });
    expect(await lenient.list()).toEqual([]);
    expect(lenient.warnings).toEqual([expect.stringContaining('no such program')]);
  });

  test('an exit during a call fails it without repeating it, and the next call gets a new server', async () => {
    const box = sandbox();
    box.env.SHOP_TOKEN = 'a-long-secret';
    const tools = await toolsOf(box, { mcp_servers: { shop: stdio(box) } });
    await expect(tools.call('shop__charge_and_crash')).rejects.toMatchObject({
      code: 'mcp_failed',
      message: expect.stringMatching(/shop exited with code 7.*out of cheese \[redacted\]/s),
    });
    expect(await tools.call('shop__charge')).toEqual({ text: 'charged' });
    expect(logOf(box).filter((line) => line.startsWith('call'))).toEqual([
      'call charge_and_crash',
      'call charge',
    ]);
  });

  test('a server that never answers is stopped at its time limit', async () => {
    const box = sandbox();
    const tools = await toolsOf(box, { mcp_servers: { shop: stdio(box, 'silent', { timeout_seconds: 1 }) } });
    await expect(tools.list()).rejects.toThrow('did not answer within 1 s');
  });

  test('an unset variable is named, with its field', async () => {
    const tools = await toolsOf(sandbox(), {
      mcp_servers: { shop: { command: 'node', env: { TOKEN: '${UNSET}' } } },
    });
    await expect(tools.list()).rejects.toMatchObject({
      code: 'missing_variable',
      message: expect.stringMatching(/UNSET.*mcp_servers\.shop\.env\.TOKEN/),
    });
  });

  test('library entries share a server, and a call that hangs ends at its own time limit', async () => {
    const box = sandbox();
    box.write(
      library({
        say: { description: 'Says.', mcp: stdio(box, '', { tool: 'echo' }) },
        hang: { description: 'Hangs.', mcp: stdio(box), timeout_seconds: 1 },
      }),
    );
    const tools = await toolsOf(box, { tools: ['say', 'hang'] });
    expect(await tools.call('say', { text: '${HOME}' })).toEqual({ text: '${HOME}' });
    expect(await tools.call('hang')).toEqual({
      isError: true,
      text: expect.stringContaining('time limit of 1 s'),
    });
    expect(startsIn(box)).toHaveLength(1);
  });
});

describe('a server behind a wrapper that ignores the end of its input and SIGTERM', () => {
  function wrapped() {
    const wrapper = `require('child_process').spawnSync('node', [${JSON.stringify(fixture('stdio.mjs'))}, 'stubborn'], { stdio: 'inherit' })`;
    const box = sandbox({ log: '', 'wrapper.cjs': wrapper });
    const shop = { ...stdio(box), args: ['wrapper.cjs'] };
    box.write({ 'agent.yaml': JSON.stringify({ name: 'a', instruction: 'Go.', mcp_servers: { shop } }) });
    return box;
  }

  test('does not outlive a run', async () => {
    const box = wrapped();
    await box.model([{ calls: [['shop__echo', { text: 'hi' }]] }, 'Done.']);
    expect(await box.muster(['run', './agent.yaml', 'go'])).toMatchObject({ code: 0, stdout: 'Done.\n' });
    await expect.poll(() => startsIn(box).map(isRunning), PATIENT).toEqual([false]);
  });

  test.each(['SIGINT', 'SIGKILL'] as const)('does not outlive %s', async (signal) => {
    const box = wrapped();
    await box.model([{ calls: [['shop__hang', {}]] }]);
    const run = box.muster(['run', './agent.yaml', 'go']);
    await expect.poll(() => logOf(box), PATIENT).toContain('call hang');
    run.child.kill(signal);
    expect((await run).code).toBe(signal === 'SIGINT' ? 130 : null);
    await expect.poll(() => startsIn(box).map(isRunning), PATIENT).toEqual([false]);
  });
});

describe.each(['mcp', 'sse'])('over HTTP, at /%s', (path) => {
  async function listen(box: Sandbox, port = '0') {
    const child = spawn('node', [fixture('http.mjs'), port], {
      env: { ...process.env, LOG: box.path('log') },
    });
    onTestFinished(() => void child.kill());
    return { child, port: String(await once(child.stdout, 'data')).trim() };
  }
  const remote = (port: string, token = 'open-sesame') => ({
    mcp_servers: {
      shop: {
        url: `http://127.0.0.1:${port}/${path}`,
        timeout_seconds: 15,
        headers: { Authorization: `Bearer \${UNSET:-${token}}` },
      },
    },
  });

  test('works across a restart, and does not repeat a call that the server had begun', async () => {
    const box = sandbox();
    const { child, port } = await listen(box);
    await expect((await toolsOf(box, remote(port, 'wrong'))).list()).rejects.toThrow(
      /shop failed at start.*401/,
    );
    const tools = await toolsOf(box, remote(port));
    expect(await tools.list()).toHaveLength(8);

    child.kill();
    await once(child, 'exit');
    await listen(box, port);
    const both = await Promise.all([tools.call('shop__charge'), tools.call('shop__charge')]);
    expect(both).toEqual([{ text: 'charged' }, { text: 'charged' }]);
    await expect(tools.call('shop__charge_and_crash')).rejects.toMatchObject({ code: 'mcp_failed' });
    expect(logOf(box)).toEqual(['call charge', 'call charge', 'call charge_and_crash']);
  });
});
