import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { usingApp } from '../../src/app/app.ts';
import { installAgents, type InstallOptions } from '../../src/resolver/installs/install.ts';
import { publishAgent } from '../../src/resolver/publish/publish.ts';
import { addToRegistry } from '../../src/resolver/publish/write-registry.ts';
import { addRegistry } from '../../src/resolver/registries/added.ts';
import { resolveAgent } from '../../src/resolver/names/resolve.ts';
import type { Workspace } from '../../src/core/workspace.ts';
import { sandbox } from '../support/sandbox.ts';
import { packageOf } from './packages.ts';

export function resolved(workspace: Workspace, reference?: string, autoInstall = true) {
  return resolveAgent(workspace, reference, { autoInstall });
}

export function planOf(workspace: Workspace, reference: string) {
  return usingApp(workspace, {}, (app) => app.plan(reference));
}

export function publish(workspace: Workspace, reference: string, to: string, as?: string) {
  return publishAgent(workspace, reference, { to, as, plan: (agent) => planOf(workspace, agent) });
}

/** A sandbox whose user has added an empty folder registry, `team`. */
export async function withRegistry(files: Record<string, string> = {}) {
  const box = sandbox(files);
  const registry = box.path('../registry');
  mkdirSync(registry);
  const warnings: string[] = [];
  const reporter = { note() {}, progress() {}, warn: (message: string) => void warnings.push(message) };
  const workspace = { ...box.workspace(), reporter };
  await addRegistry(workspace, { name: 'team', address: registry });
  const installed = (path: string) => join(box.home, 'agents', path);
  return {
    ...box,
    registry,
    workspace,
    warnings,
    installed,
    release: (name: string, version: string, texts?: Record<string, string>) =>
      addToRegistry(registry, packageOf(name, version, texts), 'Helps.'),
    install: (request: string, options?: InstallOptions) => installAgents(workspace, [request], options),
    edit(path: string, from: string, to: string) {
      writeFileSync(installed(path), readFileSync(installed(path), 'utf8').replace(from, to));
    },
    /** Another project of the same user. */
    project(name: string): Workspace {
      const folder = box.path(`../${name}`);
      mkdirSync(folder, { recursive: true });
      return { ...workspace, cwd: folder, project: folder };
    },
  };
}

export async function mainText(workspace: Workspace, name: string) {
  return readFileSync((await resolved(workspace, name)).path, 'utf8');
}

/** Serves a folder on loopback. */
export async function serve(folder: string, token?: string) {
  const requests: string[] = [];
  const server = createServer(({ url = '', headers }, response) => {
    requests.push(url);
    const file = join(folder, decodeURIComponent(url));
    if (token && headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}
