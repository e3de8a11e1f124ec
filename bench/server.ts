// `muster serve` on loopback with a scripted model: the time that it adds, many streams at once, and its memory.
// Usage: npm run bench -- server [latency] [streams] [memory]
import { table } from '../src/cli/columns.ts';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { addressOf } from '../test/server/start.ts';
import { startCli } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { median, scratchFolder } from './support/measure.ts';

const WARM_UP = 300;
const PAIRS = 1000;
const STREAMS = 500;
/** One lost request would leave all the others waiting. */
const PATIENCE_MS = 120_000;
const REQUESTS = 20_000;
const CALLERS = 16;
const SAMPLES = 5;

/** Makes the server report its memory, after a collection, for each line on its standard input. */
const PROBE = `
require('node:v8').setFlagsFromString('--expose-gc');
const collect = require('node:vm').runInNewContext('gc');
process.stdin.on('data', () => { collect(); console.log(JSON.stringify(process.memoryUsage())); }).unref();`;

const cwd = scratchFolder({ 'agents/echo.yaml': 'name: echo\ninstruction: Repeat it.', 'probe.cjs': PROBE });
let beforeAnswer = async (): Promise<unknown> => undefined;
const model = await startScriptedModel(
  async ({ last }) => {
    await beforeAnswer();
    return `You said: ${last}`;
  },
  { keepRequests: false },
);
const env = { ...model.env, MUSTER_HOME: join(cwd, 'home'), NODE_OPTIONS: '--require ./probe.cjs' };
const server = startCli(['serve', '--port', '0'], { cwd, env, input: null });
process.on('exit', () => server.child.kill());
const url = await addressOf(server);
const agent = new Agent({ keepAlive: true });

function send(address: string, body?: object): Promise<string> {
  return new Promise((resolve, reject) => {
    const headers = { 'content-type': 'application/json' };
    request(address, { method: body ? 'POST' : 'GET', headers, agent }, (response) => resolve(text(response)))
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

function eventsIn(stream: string) {
  return Array.from(stream.matchAll(/^data: (\{.*)$/gm), ([, data]) => JSON.parse(data!));
}

async function chat(base: string, content: string, stream: boolean): Promise<string> {
  const reply = await send(`${base}/chat/completions`, {
    model: 'echo',
    stream,
    messages: [{ role: 'user', content }],
  });
  if (!stream) return JSON.parse(reply).choices[0].message.content;
  const pieces = eventsIn(reply).map(({ choices }) => choices?.[0].delta.content ?? '');
  return reply.endsWith('[DONE]\n\n') ? pieces.join('') : '';
}

const CALLS: Record<string, (input: string) => Promise<string>> = {
  'OpenAI stream': (input) => chat(`${url}/v1`, input, true),
  OpenAI: (input) => chat(`${url}/v1`, input, false),
  'REST stream': async (input) => {
    const { run_id } = JSON.parse(await send(`${url}/api/runs`, { agent: 'echo', input }));
    const events = eventsIn(await send(`${url}/api/runs/${run_id}/events`));
    return events.map((event) => (event.type === 'text_delta' ? event.text : '')).join('');
  },
};

async function timed(call: (input: string) => Promise<string>, input: string): Promise<number> {
  const startedAt = performance.now();
  const answer = await call(input);
  if (answer !== `You said: ${input}`) throw new Error(`${input} was answered with "${answer}".`);
  return performance.now() - startedAt;
}

async function latency(): Promise<string[][]> {
  const rows = [['One caller', 'direct', 'through Muster', 'added']];
  for (const stream of [false, true]) {
    const [direct, through]: [number[], number[]] = [[], []];
    for (let pair = 0; pair < WARM_UP + PAIRS; pair++) {
      direct.push(await timed((input) => chat(model.url, input, stream), `pair ${pair}`));
      through.push(await timed((input) => chat(`${url}/v1`, input, stream), `pair ${pair}`));
    }
    const [a, b] = [median(direct.slice(WARM_UP)), median(through.slice(WARM_UP))];
    rows.push([stream ? 'streamed' : 'whole', ...[a, b, b - a].map((ms) => `${ms.toFixed(2)} ms`)]);
  }
  return rows;
}

async function streams(): Promise<string[][]> {
  const rows = [[`${STREAMS} at once`, 'whole and their own', 'time']];
  for (const name of ['OpenAI stream', 'REST stream']) {
    // The model answers nobody until all have asked, so every stream is open at the same time.
    const waiting: (() => void)[] = [];
    beforeAnswer = () =>
      new Promise<void>((resolve) => {
        if (waiting.push(resolve) === STREAMS) for (const release of waiting) release();
      });
    const watchdog = setTimeout(() => server.child.kill('SIGKILL'), PATIENCE_MS);
    const startedAt = performance.now();
    const outcomes = await Promise.allSettled(
      Array.from({ length: STREAMS }, (_, index) => timed(CALLS[name]!, `stream ${index}`)),
    );
    clearTimeout(watchdog);
    const sound = outcomes.filter(({ status }) => status === 'fulfilled').length;
    if (sound < STREAMS) process.exitCode = 1;
    rows.push([name, `${sound} of ${STREAMS}`, `${(performance.now() - startedAt).toFixed(0)} ms`]);
  }
  beforeAnswer = async () => undefined;
  return rows;
}

async function memory(): Promise<string[][]> {
  const rows = [['Requests', 'heap', 'resident']];
  const calls = Object.values(CALLS);
  let sent = 0;
  for (let sample = 1; sample <= SAMPLES; sample++) {
    const caller = async (): Promise<void> => {
      while (sent < (REQUESTS * sample) / SAMPLES)
        await timed(calls[sent % calls.length]!, `request ${sent++}`);
    };
    await Promise.all(Array.from({ length: CALLERS }, caller));
    server.child.stdin.write('\n');
    const { heapUsed, rss } = JSON.parse((await once(server.child.stdout, 'data'))[0]);
    rows.push([String(sent), ...[heapUsed, rss].map((bytes) => `${(bytes / 1024 ** 2).toFixed(1)} MiB`)]);
  }
  return rows;
}

const wanted = process.argv.slice(2);
for (const [name, part] of Object.entries({ latency, memory, streams })) {
  if (wanted.length === 0 || wanted.includes(name)) console.log(`${table(await part())}\n`);
}
agent.destroy();
server.child.kill();
await server;
await model.close();
