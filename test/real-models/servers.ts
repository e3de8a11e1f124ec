// A real llama-server and a real Ollama on loopback. Shared with the benchmarks, so it does not import the test runner.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export interface Server {
  url: string;
  stop(): Promise<void>;
}

interface Sizes {
  threads: number;
  /** The context of a request that asks for none. */
  contextTokens: number;
}

export const OLLAMA_MODEL = 'converted';
const START_SECONDS = 90;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function serve(command: string, args: string[], env: NodeJS.ProcessEnv, healthUrl: string) {
  const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  let hasEnded = false;
  child.stderr.on('data', (text) => (log = (log + text).slice(-2000)));
  child.on('error', (error) => (log = `${error.message}. CONTRIBUTING.md says how to install it.`));
  const ended = new Promise((resolve) => child.on('close', resolve)).then(() => (hasEnded = true));
  const stop = async () => {
    child.kill();
    await ended;
  };
  for (const deadline = Date.now() + START_SECONDS * 1000; Date.now() < deadline; await sleep(100)) {
    if (hasEnded) break;
    const response = await fetch(healthUrl).catch(() => undefined);
    if (response?.ok) return stop;
  }
  await stop();
  throw new Error(`A REAL SERVER CANNOT BE HAD, so nothing was tested on ${command}.\n${log}`);
}

export async function startLlamaServer(file: string, { threads, contextTokens }: Sizes): Promise<Server> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const options = { host: '127.0.0.1', port, model: file, threads, 'ctx-size': contextTokens, parallel: 1 };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  return { url, stop: await serve('llama-server', args, process.env, `${url}/health`) };
}

/** Serves the file as `OLLAMA_MODEL`, from a home of its own. */
export async function startOllama(file: string, { threads, contextTokens }: Sizes): Promise<Server> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const home = mkdtempSync(join(tmpdir(), 'muster-ollama-'));
  const env = {
    ...process.env,
    HOME: home,
    USERPROFILE: home,
    OLLAMA_HOST: url,
    OLLAMA_MODELS: join(home, 'models'),
    OLLAMA_CONTEXT_LENGTH: String(contextTokens),
    OLLAMA_NO_CLOUD: '1',
  };
  let stopServing: (() => Promise<void>) | undefined;
  const stop = async () => {
    await stopServing?.();
    rmSync(home, { recursive: true, force: true });
  };
  try {
    stopServing = await serve('ollama', ['serve'], env, `${url}/api/version`);
    writeFileSync(join(home, 'Modelfile'), `FROM "${file}"\nPARAMETER num_thread ${threads}\n`);
    await promisify(execFile)('ollama', ['create', OLLAMA_MODEL, '--file', join(home, 'Modelfile')], { env });
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, stop };
}
