// A model hub on loopback, and an `npm` that installs nothing.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { sandbox, type Sandbox } from '../support/sandbox.ts';

export interface Faults {
  /** Answers every request with this status. */
  status?: number;
  /** Drops each connection after this many bytes. */
  cutAfter?: number;
  /** Sends no byte past this place in a file. */
  stopAt?: number;
  /** Hangs at `stopAt`, where it would drop the connection. */
  hang?: boolean;
  corrupt?: boolean;
  ignoreRange?: boolean;
  /** The sizes that it states for these files, in place of the true ones. */
  claimedSizes?: Record<string, number>;
}

async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

/** As the real hub does, it serves JSON itself with git's hash, and redirects for the rest with a SHA-256. */
export async function withHub(files: Record<string, Buffer>, faults: Faults = {}) {
  const asked: IncomingMessage[] = [];
  const downloads: IncomingMessage[] = [];
  const nameOf = ({ url = '' }: IncomingMessage) => url.slice(1).replace('/resolve/main', '');

  function send(request: IncomingMessage, response: ServerResponse, etag: string) {
    const whole = files[nameOf(request)]!;
    const start = faults.ignoreRange ? 0 : Number(/\d+/.exec(request.headers.range ?? '0')![0]);
    const size = faults.claimedSizes?.[nameOf(request)] ?? whole.length;
    response.writeHead(start > 0 ? 206 : 200, { etag: `"${etag}"`, 'content-length': size - start });
    if (request.method === 'HEAD') return void response.end();
    downloads.push(request);
    const end = Math.min(faults.stopAt ?? Infinity, start + (faults.cutAfter ?? Infinity));
    const body = (faults.corrupt ? Buffer.alloc(whole.length) : whole).subarray(start, end);
    if (end >= whole.length) response.end(body);
    else response.write(body, () => faults.hang || response.socket?.end());
  }

  const store = await listen((request, response) => send(request, response, 'f'.repeat(64)));
  const hub = await listen((request, response) => {
    asked.push(request);
    const repo = /^\/api\/models\/(.*)/.exec(request.url!)?.[1];
    const siblings = Object.keys(files).map((name) => ({ rfilename: name.replace(`${repo}/`, '') }));
    if (repo) return void response.end(JSON.stringify({ siblings }));
    const file = files[nameOf(request)];
    if (faults.status || !file) return void response.writeHead(faults.status ?? 404).end();
    if (nameOf(request).endsWith('.json')) {
      return send(
        request,
        response,
        createHash('sha1').update(`blob ${file.length}\0`).update(file).digest('hex'),
      );
    }
    const hash = createHash('sha256').update(file).digest('hex');
    response.writeHead(302, { location: store.url + request.url, 'x-linked-etag': `"${hash}"` }).end();
  });

  const box = listening();
  Object.assign(box.env, { HF_ENDPOINT: `${hub.url}/`, HF_HUB_OFFLINE: '0' });
  fakeNpm(box);
  const weightsFetched = () =>
    downloads.map(({ url }) => basename(url!)).filter((name) => /\.(safetensors|gguf)$/.test(name));
  return { ...box, files, faults, asked, downloads, weightsFetched, closeHub: hub.close };
}

/** A sandbox whose workspace keeps what it is told. */
export function listening() {
  const box = sandbox();
  const notes: string[] = [];
  const warnings: string[] = [];
  const progress: number[] = [];
  const reporter = {
    note: (message: string) => void notes.push(message),
    warn: (message: string) => void warnings.push(message),
    progress: (_: string, done: number, total: number) => void progress.push(done / total),
  };
  return { ...box, notes, warnings, progress, workspace: () => ({ ...box.workspace(), reporter }) };
}

/** Puts an `npm` first on the PATH that logs its arguments to `npm.log`, and then runs `script`. */
export function fakeNpm(box: Sandbox, script = '') {
  const bin = box.path('bin');
  mkdirSync(bin, { recursive: true });
  const log = `require('fs').appendFileSync(${JSON.stringify(box.path('npm.log'))}, process.argv.slice(2).join(' ') + '\\n');`;
  writeFileSync(join(bin, 'npm'), `#!/usr/bin/env node\n${log}\n${script}`, { mode: 0o755 });
  writeFileSync(join(bin, 'npm.cmd'), '@node "%~dp0npm" %*');
  box.env.PATH = bin + delimiter + process.env.PATH;
}
