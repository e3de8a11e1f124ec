import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { IN_A_TERMINAL, wordRemedy } from '../../src/core/remedy.ts';
import { publicError } from '../../src/server/errors.ts';
import { splitCommandLine } from '../../src/tools/sources/typed.ts';
import { withRegistry } from '../resolver/support.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { logIn, visit } from './log-in.ts';
import { guardedServer, json, type Habits } from './oauth-servers.ts';
import { library, serve, toolsOf } from './support.ts';

type Box = Pick<Sandbox, 'muster' | 'home'>;

const agent = (keys: object, name = 'desk') =>
  JSON.stringify({ name, description: 'Helps.', instruction: 'Help.', ...keys });
const RUN = ['run', 'desk', 'Who am I?'];
const askWho = ({ last }: { last: string }) =>
  last.includes('Who am I?') ? { calls: [['crm__whoami', {}]] as [string, unknown][] } : last;

function loginFiles({ home }: Box) {
  const folder = join(home, 'logins');
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function changeLogin(box: Box, changes: object) {
  const [file] = loginFiles(box);
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...changes }));
}

async function desk(habits: Partial<Habits> = {}, settings = {}) {
  const crm = await guardedServer(habits);
  const mcp_servers = { crm: { url: crm.url, ...settings } };
  const box = sandbox({ 'agents/desk.yaml': agent({ mcp_servers }) });
  return { crm, box, tools: () => toolsOf(box, { mcp_servers }) };
}

async function loggedIn(habits: Partial<Habits> = {}) {
  const parts = await desk(habits);
  expect((await logIn(parts.box)).code).toBe(0);
  return parts;
}

const commandIn = (stderr: string) => splitCommandLine(/`muster login ([^`]+)`/.exec(stderr)![1]);

describe('a run', () => {
  test.each(['mcp', 'sse'])(
    'at /%s names the login that it needs, works after it, and keeps no token',
    async (path) => {
      const crm = await guardedServer();
      const box = sandbox({
        'agents/desk.yaml': agent({ mcp_servers: { crm: { url: `${crm.mcp.url}/${path}` } } }),
      });
      const model = await box.model(askWho);
      const refused = await box.muster([...RUN, '--json']);
      expect([refused.code, refused.json.error]).toMatchObject([
        4,
        {
          code: 'needs_login',
          remedy: { action: 'login', agent: box.path('agents/desk.yaml'), server: 'crm' },
        },
      ]);
      expect(crm.authority.requests).toEqual([]);

      const login = await logIn(box, commandIn(refused.stderr));
      expect(login.json).toEqual({ servers: [{ name: 'crm', status: 'logged_in' }] });
      const run = await box.muster(['runs', 'resume', refused.json.run_id]);
      expect(run).toMatchObject({ code: 0, stdout: 'You are [redacted].\n{"[redacted]":1}\n' });

      const [file] = loginFiles(box);
      expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ format: 1 });
      const modes = [file, join(file, '..')].map((each) => statSync(each).mode & 0o777);
      if (process.platform !== 'win32') expect(modes).toEqual([0o600, 0o700]);
      const stored = (readdirSync(box.home, { recursive: true }) as string[])
        .map((name) => join(box.home, name))
        .filter((each) => each !== file && statSync(each).isFile())
        .map((each) => readFileSync(each, 'latin1'));
      const seen = [...stored, JSON.stringify([login, run, model.requests])].join();
      expect(seen).toContain('You are [redacted].');
      expect(crm.issued.filter((token) => seen.includes(token))).toEqual([]);
    },
  );

  test('stops at a library tool that needs a login, with a command that works', async () => {
    const crm = await guardedServer({ guardsOnlyCalls: true });
    const box = sandbox({
      'agents/desk.yaml': agent({ tools: ['crm__whoami'] }),
      ...library({
        crm__whoami: { description: 'Who.', read_only: true, mcp: { url: '${CRM}', tool: 'whoami' } },
      }),
    });
    box.env.CRM = crm.url;
    await box.model(askWho);
    const { code, stderr } = await box.muster(RUN);
    expect(code).toBe(4);
    expect((await logIn(box, commandIn(stderr))).code).toBe(0);
    expect((await box.muster(RUN)).stdout).toContain('You are [redacted].');
  });

  test('goes on without an optional server, and says how to log in', async () => {
    const tools = await (await desk({}, { optional: true })).tools();
    expect([await tools.list(), tools.warnings]).toEqual([[], [expect.stringContaining('`muster login ')]]);
  });

  test('sends its own Authorization header, though there is a login', async () => {
    const { crm, box } = await loggedIn();
    const tools = await toolsOf(box, {
      mcp_servers: { crm: { url: crm.url, headers: { authorization: 'Bearer mine' } } },
    });
    await expect(tools.list()).rejects.toMatchObject({ code: 'mcp_failed' });
    crm.valid.add('mine');
    expect((await tools.call('crm__whoami')).text).toContain('You are mine.');
    expect((await logIn(box, ['./agent.yaml'])).json.servers).toEqual([
      { name: 'crm', status: 'own_credentials' },
    ]);
  });

  test('is not sent to log in by a server that has no OAuth', async () => {
    const { url } = await serve((request, response) =>
      response.writeHead(request.url === '/' ? 401 : 404).end(),
    );
    const box = sandbox();
    const tools = await toolsOf(box, { mcp_servers: { crm: { url, headers: { 'X-Key': 'wrong' } } } });
    await expect(tools.list()).rejects.toMatchObject({ code: 'mcp_failed' });
    expect((await logIn(box, [url])).json.error.message).toContain('no authorisation server');
  });

  test('sends a token to no other path, and across no redirect', async () => {
    const { crm, box, tools } = await loggedIn();
    const other = await serve();
    const neighbour = await toolsOf(box, { mcp_servers: { crm: { url: `${crm.mcp.url}/other` } } });
    await expect(neighbour.list()).rejects.toMatchObject({ code: 'needs_login' });
    for (const movedTo of [other.url, '/other']) {
      crm.habits.movedTo = movedTo;
      await expect((await tools()).list()).rejects.toThrow(/redirect/i);
    }
    expect((await logIn(box)).json.error.message).toContain('redirects');
    expect(other.requests).toEqual([]);
    expect(crm.mcp.requests.filter(({ url, headers }) => url !== '/mcp' && headers.authorization)).toEqual(
      [],
    );
  });

  test('refuses a login of a newer format, as do login and logout, and takes a damaged one for none', async () => {
    const { box, tools } = await loggedIn();
    changeLogin(box, { format: 2 });
    const refusal = { code: 'invalid_file', hint: 'Upgrade Muster.' };
    await expect((await tools()).list()).rejects.toMatchObject(refusal);
    expect((await logIn(box)).json.error).toMatchObject(refusal);
    expect((await box.muster(['logout', 'desk', '--json'])).json.error).toMatchObject(refusal);
    changeLogin(box, { format: 1, tokens: null });
    await expect((await tools()).list()).rejects.toMatchObject({ code: 'needs_login' });
  });
});

describe('a refresh', () => {
  test('is made once for processes that need it at the same time', async () => {
    const { crm, box } = await loggedIn({ refreshDelayMs: 2000 });
    await box.model(askWho);
    crm.valid.clear();
    const runs = await Promise.all([1, 2, 3].map(() => box.muster(RUN)));
    expect([runs.map(({ code }) => code), crm.refreshes().length]).toEqual([[0, 0, 0], 1]);
  });

  test('is made during a session, and before a token that has run out is sent', async () => {
    const { crm, box, tools } = await loggedIn();
    const { call } = await tools();
    await call('crm__whoami');
    crm.valid.clear();
    const results = await Promise.all([call('crm__whoami'), call('crm__whoami')]);
    expect(results.map(({ data }) => data)).toEqual([{ '[redacted]': 1 }, { '[redacted]': 1 }]);
    changeLogin(box, { received_at: 0 });
    await call('crm__whoami');
    expect(crm.refreshes()).toHaveLength(2);
    expect(crm.mcp.requests.at(-1)!.headers.authorization).toBe(`Bearer ${crm.issued.at(-2)}`);
  });

  test('that is refused ends the run with the command, and shows no token', async () => {
    const { crm, box } = await loggedIn();
    await box.model([]);
    crm.valid.clear();
    crm.refreshable.clear();
    const { code, stderr } = await box.muster(RUN);
    expect([code, stderr]).toEqual([4, expect.stringMatching(/invalid_grant.*\[redacted].*muster login/s)]);
  });

  test('that fails for a while loses nothing, follows no redirect, and quotes no new token', async () => {
    const { crm, tools } = await loggedIn();
    const { call, list } = await tools();
    await list();
    crm.valid.clear();
    const faults: Habits['refresh'][] = [
      (_, response) => json(response, {}, 503),
      (_, response) => response.writeHead(307, { location: '/elsewhere' }).end(),
      (_, response) => response.end('unread-new-token'),
    ];
    for (const fault of faults) {
      crm.habits.refresh = fault;
      await expect(call('crm__whoami')).rejects.toMatchObject({
        code: 'needs_login',
        message: expect.not.stringContaining('unread'),
      });
    }
    crm.habits.refresh = undefined;
    expect((await call('crm__whoami')).text).toContain('You are');
    expect(crm.authority.requests.map(({ url }) => url)).not.toContain('/elsewhere');
  });
});

describe('muster login', () => {
  test('covers sub-agents and library tools, each address once, and goes on past a server that fails', async () => {
    const [one, two] = [await guardedServer(), await guardedServer()];
    const broken = await serve((_, response) => response.writeHead(500).end());
    const box = sandbox({
      'agents/desk.yaml': agent({
        mcp_servers: { broken: { url: broken.url } },
        tools: ['find', 'add'],
        sub_agents: [{ name: 'clerk', agent: './clerk.yaml' }],
      }),
      'agents/clerk.yaml': agent(
        { mcp_servers: { crm: { url: one.url, headers: { 'X-Team': 'blue' } } } },
        'clerk',
      ),
      ...library({
        find: { description: 'Finds.', mcp: { url: two.url } },
        add: { description: 'Adds.', mcp: { url: two.url } },
      }),
    });
    const { code, json: printed } = await logIn(box, ['desk', '--scope', 'write']);
    expect([code, printed.servers]).toEqual([
      1,
      [
        { name: 'broken', status: 'failed' },
        ...['crm', 'find', 'add'].map((name) => ({ name, status: 'logged_in' })),
      ],
    ]);
    expect([one.valid.size, two.valid.size]).toEqual([1, 1]);
    expect(one.authority.requests.map(({ url }) => url).join()).toContain('scope=read+write');
    expect(one.authority.requests.filter(({ headers }) => headers['x-team'])).toEqual([]);
    expect((await logIn(box, ['desk', 'cmr'])).json.error.hint).toBe('It has: broken, crm, find, add.');
  });

  test('ignores an answer with another state, and gives up at its time limit', async () => {
    const { crm, box } = await desk();
    const { code, json: printed } = await logIn(box, ['desk', '--timeout', '4'], async ({ searchParams }) =>
      expect(await visit(`${searchParams.get('redirect_uri')}?code=x&state=other`)).toBe(400),
    );
    expect([code, printed.error.code, loginFiles(box)]).toEqual([1, 'timed_out', []]);
    expect(crm.authority.requests.at(-1)!.url).toBe('/register');
  });

  test.each([
    ['error=access_denied', 4, 'access_denied'],
    ['code=x&iss=https://other.test', 1, 'other.test'],
  ])('stores nothing after the answer %s', async (query, exit, words) => {
    const { box } = await desk();
    const { code, stderr } = await logIn(box, ['desk'], ({ searchParams }) =>
      visit(`${searchParams.get('redirect_uri')}?${query}&state=${searchParams.get('state')}`),
    );
    expect([code, stderr, loginFiles(box)]).toEqual([exit, expect.stringContaining(words), []]);
  });

  test.each<[Partial<Habits>, string]>([
    [{ resource: { resource: 'https://bank.test/mcp' } }, 'does not match'],
    [{ metadata: { authorization_endpoint: 'file:///no-such-program' } }, 'needs HTTPS'],
    [{ metadata: { token_endpoint: 'http://auth.test/token' } }, 'needs HTTPS'],
  ])('shows no address for a server with %j', async (habits, words) => {
    const { code, stderr } = await logIn((await desk(habits)).box);
    expect([code, stderr]).toEqual([1, expect.stringContaining(words)]);
    expect(stderr).not.toContain('open this address');
  });

  test('takes a registered client, and keeps it for a refresh and the next login', async () => {
    const { crm, box, tools } = await desk({ registers: false });
    expect((await logIn(box)).json.error.hint).toContain('--client-id');
    const client = ['desk', '--client-id', 'ours', '--client-secret-env', 'SECRET'];
    expect((await logIn(box, client)).json.error.code).toBe('missing_variable');
    box.env.SECRET = 'our-client-secret';
    expect((await logIn(box, [...client, '--port', `${crm.mcp.port}`])).json.error.hint).toContain('--port');
    expect([(await logIn(box, client)).code, (await logIn(box)).code]).toEqual([0, 0]);
    crm.valid.clear();
    expect(await (await tools()).list()).toHaveLength(1);
  });

  test('starts BROWSER in a terminal, and only there', async () => {
    const { box } = await desk();
    box.write({
      'browser.cjs': "require('fs').appendFileSync('opened', 'x'); fetch(process.argv[2]);",
      'terminal.cjs': 'process.stdin.isTTY = process.stderr.isTTY = true;',
    });
    box.env.BROWSER = 'node browser.cjs';
    expect((await logIn(box)).code).toBe(0);
    const inTerminal = await box.muster(['login', 'desk'], {
      env: { NODE_OPTIONS: '--require ./terminal.cjs' },
    });
    expect([inTerminal.stdout, box.read('opened')]).toEqual(['crm: logged in\n', 'x']);
  });

  test("reaches an installed agent's server only after consent", async () => {
    const crm = await guardedServer();
    const box = await withRegistry();
    await box.release('desk', '1.0.0', {
      'agent.yaml': agent({ version: '1.0.0', mcp_servers: { crm: { url: crm.url } } }),
    });
    expect([(await logIn(box)).json.error.code, crm.mcp.requests]).toEqual(['needs_approval', []]);
    expect((await logIn(box, ['desk', '--yes'])).code).toBe(0);
  });
});

test('muster logout revokes a login and forgets it, also for a session that is open', async () => {
  const { crm, box, tools } = await loggedIn();
  const { call } = await tools();
  await call('crm__whoami');
  expect((await box.muster(['logout', 'desk'])).stdout).toBe('crm: logged out\n');
  expect(crm.authority.requests.at(-1)).toMatchObject({
    url: '/revoke',
    body: expect.stringContaining(crm.issued[1]),
  });
  expect(loginFiles(box)).toEqual([]);
  await expect(call('crm__whoami')).rejects.toMatchObject({ code: 'needs_login' });
  expect((await box.muster(['logout', 'desk'])).stdout).toBe('crm: had no login\n');
});

test('the remedy is a command that can be pasted, for the user or for the operator', () => {
  const remedy = { action: 'login', agent: '/my agents/desk.yaml', server: 'crm' } as const;
  expect(wordRemedy(remedy, IN_A_TERMINAL)).toBe('Log in with `muster login "/my agents/desk.yaml" crm`.');
  expect(publicError({ code: 'needs_login', message: '', remedy }, String).hint).toMatch(
    /operator.*muster login/,
  );
});
