// Checks that Google's own ADK loads what `muster export --to adk` writes. It needs Python and PyPI, so it
// is not part of `npm test`. Run: node test/interop/adk.mjs [folder for the virtual environment]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { makeReady, root } from '../../scripts/ready.mjs';

const ROUTER = `
name: ticket-router
instruction: Route each ticket. Never write {placeholders}.
tools: [read_email_subject, fetch_url]
sub_agents:
  - { name: billing-agent, description: Handles invoices., when: { field: subject, contains: Billing } }
  - { name: general-support, when: otherwise }
agents:
  - { name: billing-agent, instruction: Answer the billing question., model: { temperature: 0.2 } }
  - { name: general-support, kind: sequence, steps: [drafter, polisher], repeat: 2 }
  - { name: drafter, instruction: Draft a reply., output_key: draft }
  - { name: polisher, instruction: "Polish: {draft}", reads: [draft], tools: [exit_loop] }
`;

const isWindows = process.platform === 'win32';
const venv = resolve(process.argv[2] ?? join(root, '.cache', 'adk-venv'));
const python = join(venv, isWindows ? 'Scripts/python.exe' : 'bin/python');
const scratch = mkdtempSync(join(tmpdir(), 'muster-adk-'));
const run = (program, ...args) =>
  execFileSync(program, args, {
    cwd: scratch,
    env: { ...process.env, MUSTER_HOME: join(scratch, 'home') },
    encoding: 'utf8',
  });

try {
  await makeReady();
  if (!existsSync(python)) run(isWindows ? 'python' : 'python3', '-m', 'venv', venv);
  run(python, '-m', 'pip', 'install', '--quiet', '--quiet', 'google-adk');
  writeFileSync(join(scratch, 'router.yaml'), ROUTER);
  run(
    process.execPath,
    join(root, 'dist', 'cli.cjs'),
    'export',
    'router.yaml',
    '--to',
    'adk',
    '--out',
    'router',
  );

  const { version, agent } = JSON.parse(
    run(python, '-W', 'ignore', join(import.meta.dirname, 'adk_load.py'), 'router/root_agent.yaml'),
  );
  const [billing, general] = agent.sub_agents;
  assert.deepEqual(
    [agent.name, billing.name, general.name],
    ['ticket_router', 'billing_agent', 'general_support'],
  );
  assert.match(agent.instruction, /\{placeholders\}[^]*"Billing", delegate to billing_agent/);
  assert.deepEqual(agent.tools, ['load_web_page']);
  assert.deepEqual([billing.description, billing.temperature], ['Handles invoices.', 0.2]);
  assert.deepEqual([general.class, general.max_iterations], ['LoopAgent', 2]);
  assert.deepEqual(
    general.sub_agents.map(({ output_key, instruction, tools }) => [output_key, instruction, tools]),
    [
      ['draft', 'Draft a reply.', []],
      [null, 'Polish: {draft}', ['exit_loop']],
    ],
  );
  console.log(`google-adk ${version} loaded the exported router with its sub-agents.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
