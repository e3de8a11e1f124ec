// Gives each contender the same job, and checks that it did all of it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { join } from 'node:path';
import { packageRoot } from '../../src/system/package.ts';
import { CLI } from '../../test/support/cli.ts';
import {
  startScriptedModel,
  type ScriptedReply,
  type SeenRequest,
} from '../../test/support/scripted-model.ts';
import { measureNode, scratchFolder, type Cost } from '../support/measure.ts';

/** Each has a script of its name in this folder. */
export const FRAMEWORKS: Record<string, string> = {
  'ai-sdk': 'ai',
  'openai-agents': '@openai/agents',
  langgraph: '@langchain/langgraph',
  mastra: '@mastra/core',
};
export const CONTENDERS = ['fetch', 'muster', 'muster-module', ...Object.keys(FRAMEWORKS)];

interface Job {
  /** Tool calls that each agent makes, one after another, before it answers. */
  calls: number;
  agents: number;
}

const FOLDER = join(packageRoot(), 'bench', 'peers');
const AT_ONCE = 1000;
const PROMPT = 'What does the note say?';
const NOTE = 'The pump is leaking.';
/** What a member of a panel must give. To the others it is only text. */
const ANSWER = JSON.stringify({
  findings: [{ label: 'A leak', description: NOTE, confidence: 0.6, severity: 'low', signals: ['sig_001'] }],
});

const SETTINGS = {
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_AUTO_REFRESH_PROVIDERS: 'false',
  MASTRA_OFFLINE: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  LANGSMITH_TRACING: 'false',
  LANGSMITH_TRACING_V2: 'false',
  LANGCHAIN_TRACING: '',
  LANGCHAIN_TRACING_V2: 'false',
  OTEL_SDK_DISABLED: 'true',
  NO_PROXY: '127.0.0.1',
  MUSTER_HISTORY: 'on',
  // Node reads these certificates at every start, which would pad each figure and flatter each ratio.
  NODE_EXTRA_CA_CERTS: '',
};

const LIBRARY = `tools:
  read_note:
    description: Reads a text file.
    parameters: { type: object, properties: { path: { type: string } }, required: [path] }
    module: ./read.mjs
    read_only: true`;
const MODULE = `import { readFile } from 'node:fs/promises';\nexport default ({ path }) => readFile(path, 'utf8');`;

/** An agent with this tool, and panels of it. Each file is named for the number of agents. */
function agentFiles(contender: string, tool: string): Record<string, string> {
  const panel = (size: number): string => {
    const members = Array.from(
      { length: size },
      (_, n) => `  - { name: m${n}, agent: ./${contender}-1.yaml }`,
    );
    return `kind: panel\nname: panel\nquorum: ${size}\nconcurrency: ${AT_ONCE}\nmembers:\n${members.join('\n')}`;
  };
  return {
    [`${contender}-1.yaml`]: `name: reader\ninstruction: Read the note, and report.\ntools: [${tool}]\nlimits: { steps: 500 }`,
    [`${contender}-1000.yaml`]: panel(1000),
    [`${contender}-10000.yaml`]: panel(10_000),
  };
}

/** Installs this folder's packages when they are needed and stale. Gives a line about each framework. */
export function installFrameworks(names: string[]): string[] {
  const lockfile = readFileSync(join(FOLDER, 'package-lock.json'), 'utf8');
  const installed = join(FOLDER, 'node_modules', '.installed-lock.json');
  const isCurrent = existsSync(installed) && readFileSync(installed, 'utf8') === lockfile;
  if (names.length > 0 && !isCurrent) {
    console.error('Installing the frameworks…');
    const command = 'npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error';
    const { status } = spawnSync(command, { cwd: FOLDER, shell: true, stdio: ['ignore', 2, 2] });
    assert.equal(status, 0, `${command} failed in ${FOLDER}`);
    writeFileSync(installed, lockfile);
  }
  return names.map((name) => {
    const manifest = readFileSync(join(FOLDER, 'node_modules', FRAMEWORKS[name], 'package.json'), 'utf8');
    const { version, engines } = JSON.parse(manifest) as { version: string; engines?: { node?: string } };
    return `${name}: ${FRAMEWORKS[name]} ${version}${engines?.node ? `, which asks for Node ${engines.node}` : ''}`;
  });
}

/** The model's side of one job. It answers nobody until all who should be at work together have asked. */
function modelFor({ calls, agents }: Job) {
  let requests = 0;
  let release: () => void;
  const allHaveAsked = new Promise<void>((resolve) => (release = resolve));
  return {
    checkRequests: () => assert.equal(requests, agents * (calls + 1), 'the number of model calls'),
    async reply({ body, tools, last }: SeenRequest): Promise<ScriptedReply> {
      if (++requests === Math.min(agents, AT_ONCE)) release();
      await allHaveAsked;
      const made = (body.messages as { role: string }[]).filter(({ role }) => role === 'tool').length;
      assert.ok(JSON.stringify(last).includes(made === 0 ? PROMPT : NOTE), `The last message was: ${last}`);
      const reply: ScriptedReply =
        made < calls ? { calls: [[tools[0], { path: 'note.txt' }]] } : { text: ANSWER };
      return { ...reply, usage: [10, 5] };
    },
  };
}

/** A contender with 1,000 agents may be busy for longer than Node's server keeps an idle connection. */
function keepIdleConnections(): void {
  subscribe('http.server.request.start', (message) => {
    (message as { server: Server }).server.keepAliveTimeout = 600_000;
  });
}

export async function openArena() {
  keepIdleConnections();
  let current: ReturnType<typeof modelFor>;
  const server = await startScriptedModel((request) => current.reply(request), { keepRequests: false });
  const cwd = scratchFolder({
    'note.txt': NOTE,
    'tool_library.yaml': LIBRARY,
    'read.mjs': MODULE,
    ...agentFiles('muster', 'read_file'),
    ...agentFiles('muster-module', 'read_note'),
  });
  const place = { cwd, env: { ...SETTINGS, ...server.env, MUSTER_HOME: join(cwd, 'home') } };

  async function runMuster(name: string, agents: number): Promise<Cost> {
    const cost = await measureNode([CLI, 'run', `./${name}-${agents}.yaml`, PROMPT, '--json'], place);
    const { output } = JSON.parse(cost.stdout);
    if (agents === 1) assert.equal(output, ANSWER);
    else assert.equal(output.findings[0].contributing_agents.length, agents);
    return cost;
  }

  async function runScript(name: string, agents: number): Promise<Cost> {
    const cost = await measureNode([join(FOLDER, `${name}.mjs`), PROMPT, String(agents)], place);
    assert.equal(cost.stdout, `${ANSWER}\n`.repeat(agents), `${name} printed: ${cost.stdout.slice(0, 500)}`);
    return cost;
  }

  return {
    place,
    close: () => server.close(),
    async command(args: string[], expected: RegExp): Promise<Cost> {
      const cost = await measureNode([CLI, ...args], place);
      assert.match(cost.stdout, expected);
      return cost;
    },
    async run(name: string, job: Job): Promise<Cost> {
      current = modelFor(job);
      const cost = await (name.startsWith('muster') ? runMuster : runScript)(name, job.agents);
      server.verify();
      current.checkRequests();
      return cost;
    },
  };
}
