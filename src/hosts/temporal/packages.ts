import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { packageRoot } from '../../system/package.ts';

const VERSION = '1.28';
const NEEDS = { client: ['client'], worker: ['client', 'worker', 'workflow', 'activity'] };

/** The flags with which npm puts a package where a Muster in this folder finds it. */
function placeFor(root: string): string {
  if (basename(dirname(root)) !== 'node_modules') return `--no-save --prefix "${root}"`;
  const project = dirname(dirname(root));
  return existsSync(join(project, 'package.json')) ? `--prefix "${project}"` : '--global';
}

/** Temporal's packages are too large to install for everyone. Call this before any import of them. */
export function requirePackages(role: keyof typeof NEEDS, root: string = packageRoot()): void {
  const names = NEEDS[role].map((name) => `@temporalio/${name}`);
  const require = createRequire(join(root, 'package.json'));
  try {
    for (const name of names) require.resolve(name);
  } catch {
    const wanted = names.map((name) => `${name}@${VERSION}`).join(' ');
    throw new MusterError('missing_package', `Temporal's ${role} is optional, and is not installed.`, {
      hint: `Install it: npm install ${placeFor(root)} ${wanted}`,
    });
  }
}
