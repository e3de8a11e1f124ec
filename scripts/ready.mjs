// Installs and builds whatever is missing or stale. Imports no package: it runs before any is there.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

function changedAt(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(join(root, path)).map((name) => changedAt(join(path, name))));
}

/** npm would link its temporary clone, delete the clone, and report success. */
function refuseGlobalLinkToGit({
  _PACOTE_NO_PREPARE_: isFromGit,
  npm_config_global,
  npm_config_install_links,
}) {
  if (!isFromGit || npm_config_global !== 'true' || npm_config_install_links === 'true') return;
  console.error('npm needs --install-links for a global install from git. Run the command again with it.');
  process.exit(1);
}

function install() {
  refuseGlobalLinkToGit(process.env);
  // `npm ci` empties the folder first, and a linked one may serve other checkouts.
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  console.error('Installing dependencies…');
  const npm = process.env.npm_execpath;
  // `npm install --global` and `npm pack --dry-run` hand their flags down through the environment.
  const forReal = ['--global=false', '--dry-run=false'];
  const quietly = ['--no-audit', '--no-fund', '--loglevel=error'];
  const args = ['ci', '--include=dev', '--ignore-scripts', ...forReal, ...quietly];
  // Standard output is kept for the command's own result.
  const options = { cwd: root, stdio: ['ignore', 2, 2] };
  const { status } = npm?.endsWith('npm-cli.js')
    ? spawnSync(process.execPath, [npm, ...args], options)
    : spawnSync('npm', args, { ...options, shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}

export async function makeReady({ force = false } = {}) {
  const hasBuildTools = existsSync(join(root, 'node_modules', 'esbuild'));
  if (
    !hasBuildTools ||
    changedAt('package-lock.json') > changedAt('node_modules/.package-lock.json') + 2000
  ) {
    install();
  }
  const sources = ['src', 'web', 'scripts', 'package.json', 'package-lock.json'];
  if (force || Math.max(...sources.map(changedAt)) > changedAt('dist/cli.cjs')) {
    const { build } = await import('./build.mjs');
    await build(root);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await makeReady({ force: process.argv.includes('--force') });
}
