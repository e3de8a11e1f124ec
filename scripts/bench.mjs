// Runs bench/<name>.ts. Node 20 cannot run TypeScript, so the file is bundled first.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeReady, root } from './ready.mjs';

/** Gives bundled CommonJS packages the `require` that they expect. */
const REQUIRE_SHIM =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

const [name, ...args] = process.argv.slice(2);
const names = readdirSync(join(root, 'bench'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.slice(0, -'.ts'.length));
if (!names.includes(name)) {
  console.error(`Usage: npm run bench -- <${names.join('|')}> [arguments]`);
  process.exit(2);
}

await makeReady();
const esbuild = await import('esbuild');
const outfile = join(root, '.cache', `bench-${name}.mjs`);
await esbuild.build({
  entryPoints: [join(root, 'bench', `${name}.ts`)],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  banner: { js: REQUIRE_SHIM },
});
const { status } = spawnSync(process.execPath, [outfile, ...args], {
  cwd: process.env.INIT_CWD,
  stdio: 'inherit',
});
process.exit(status ?? 1);
