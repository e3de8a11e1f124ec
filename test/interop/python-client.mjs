// Checks `muster serve` and `muster mcp` with the `openai` and `mcp` clients for Python. It needs PyPI, so it
// is not part of `npm test`. Run: node test/interop/python-client.mjs [folder for the virtual environment]
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { LLMock } from '@copilotkit/aimock';
import { makeReady, root } from '../../scripts/ready.mjs';

const isWindows = process.platform === 'win32';
const venv = resolve(process.argv[2] ?? join(root, '.cache', 'python-client-venv'));
const python = join(venv, isWindows ? 'Scripts/python.exe' : 'bin/python');
const cli = join(root, 'dist', 'cli.cjs');
const run = promisify(execFile);

await makeReady();
if (!existsSync(python)) await run(isWindows ? 'python' : 'python3', ['-m', 'venv', venv]);
await run(python, ['-m', 'pip', 'install', '--quiet', 'openai', 'mcp']);

const model = new LLMock({ port: 0 });
model.onMessage('héllo', { content: 'You said: héllo' });
await model.start();

const cwd = mkdtempSync(join(tmpdir(), 'muster-python-'));
mkdirSync(join(cwd, 'agents'));
writeFileSync(join(cwd, 'agents', 'echo.yaml'), 'name: echo\ninstruction: Repeat it.\n');
const env = {
  ...process.env,
  MUSTER_HOME: join(cwd, 'home'),
  MUSTER_MODEL: 'openai/scripted',
  OPENAI_BASE_URL: `${model.url}/v1`,
  OPENAI_API_KEY: 'scripted-key',
};
const server = spawn(process.execPath, [cli, 'serve', 'echo', '--port', '0', '--json'], {
  cwd,
  env,
  stdio: ['ignore', 'pipe', 'inherit'],
});
const ended = once(server, 'close');
try {
  const [line] = await Promise.race([once(server.stdout, 'data'), ended]);
  if (!Buffer.isBuffer(line)) throw new Error('The server did not start.');
  const script = join(root, 'test', 'interop', 'python-client.py');
  const { stdout } = await run(python, [script, JSON.parse(line).url, process.execPath, cli], { cwd, env });
  console.log(stdout.trimEnd());
} finally {
  server.kill();
  await Promise.all([ended, model.stop()]);
  rmSync(cwd, { recursive: true, force: true });
}
