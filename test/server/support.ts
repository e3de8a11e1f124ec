import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { sandbox } from '../support/sandbox.ts';
import type { Sandbox } from '../support/sandbox.ts';
import type { Script } from '../support/scripted-model.ts';
import { addressOf } from './start.ts';

export const AGENTS = {
  'agents/echo.yaml': 'name: echo\ndescription: Repeats things.\ninstruction: Repeat.\n',
  'agents/writer.yaml': 'name: writer\ninstruction: Write.\ntools: [write_file, read_file]\n',
  'agents/broken.yaml': 'name: broken\ninstructions: Nothing.\n',
};

export const WRITE = {
  calls: [['write_file', { path: 'note.txt', content: 'hello' }]] as [string, unknown][],
};

type Headers = Record<string, string>;

export async function serveIn(box: Sandbox, args: string[] = [], env: Headers = {}) {
  const run = box.muster(['serve', '--port', '0', ...args], { env });
  const url = await addressOf(run);

  /** On node:http, since fetch lets no caller set Host. A body that is text goes as it is. */
  function send(method: string, path: string, body?: unknown, headers: Headers = {}) {
    // oxlint-disable-next-line typescript/no-explicit-any
    return new Promise<{ status: number; headers: Record<string, unknown>; text: string; json: any }>(
      (resolve, reject) => {
        const request = httpRequest(url + path, { method, headers, agent: false }, async (response) => {
          const raw = await text(response);
          const json = response.headers['content-type']?.includes('json') ? JSON.parse(raw) : undefined;
          resolve({ status: response.statusCode!, headers: response.headers, text: raw, json });
        });
        request.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : (body as string));
      },
    );
  }
  const get = (path: string, headers?: Headers) => send('GET', path, undefined, headers);
  const post = (path: string, body?: unknown, headers?: Headers) => send('POST', path, body, headers);

  return {
    url,
    run,
    get,
    post,
    start: async (agent: string, input = 'go', more = {}) =>
      (await post('/api/runs', { agent, input, ...more })).json.run_id as string,
    events: async (id: string, headers?: Headers) =>
      eventsIn((await get(`/api/runs/${id}/events`, headers)).text),
    state: async (id: string) => (await get(`/api/runs/${id}`)).json,
    stop: () => (run.child.kill('SIGTERM'), run),
  };
}

export function eventsIn(stream: string) {
  return Array.from(stream.matchAll(/^(?:id: (\d+)\n)?data: (.*)$/gm), ([, id, data]) => ({
    id,
    ...JSON.parse(data!),
  }));
}

/** A project with a few agents, a scripted model, and a server. */
export async function served(script: Script, args: string[] = [], env: Headers = {}, files: Headers = {}) {
  const box = sandbox({ ...AGENTS, ...files });
  const model = await box.model(script);
  return { box, model, ...(await serveIn(box, args, env)) };
}

/** A model's reply that the test lets go. */
export function gate(reply: string) {
  let open = () => {};
  const opened = new Promise<string>((resolve) => (open = () => resolve(reply)));
  return { open, step: () => opened };
}
