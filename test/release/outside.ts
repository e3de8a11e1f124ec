// Runs programs as somebody would who has no checkout.
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { packageRoot } from '../../src/system/package.ts';

/** `npm run` sets these for the checkout. The rest is kept, since it may say how to reach a registry. */
const LEADS_HOME =
  /^(npm_(config_(local_prefix|loglevel)|package_|lifecycle_)|INIT_CWD$|NODE_(ENV|PATH)$|GIT_|MUSTER_|OTEL_)/i;

function environment() {
  const kept = Object.entries(process.env).filter(([name]) => !LEADS_HOME.test(name));
  const withoutOurTools = (path = '') =>
    path
      .split(delimiter)
      .filter((folder) => !/node_modules[\\/]\.bin$/.test(folder))
      .join(delimiter);
  return Object.fromEntries(
    kept.map(([name, value]) => [name, /^path$/i.test(name) ? withoutOurTools(value) : value]),
  );
}

/** Gives standard output, and throws with all output unless the program succeeds. */
export async function run(cwd: string, [program, ...args]: string[], env: object = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...environment(), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout!),
    text(child.stderr!),
    once(child, 'close'),
  ]);
  if (code !== 0) throw new Error(`${[program, ...args].join(' ')} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** A repository of the working tree as it is, with nothing installed and nothing built. */
export async function copyOfCheckout(folder: string) {
  const root = packageRoot();
  const listed = await run(root, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of listed.split('\0').filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, file), join(folder, file));
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  const git = ['git', ...settings.flatMap((setting) => ['-c', setting])];
  await run(folder, [...git, 'init', '--quiet']);
  await run(folder, [...git, 'add', '--all']);
  await run(folder, [...git, 'commit', '--quiet', '--no-verify', '--message', 'Copy']);
}

/** Without a package.json, npm would install in the nearest folder above that has one. */
export async function installIn(folder: string, source: string) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }\n');
  await run(folder, ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source]);
}
