// tsc declares every module that the library's code imports. Users need those that its types import, and the
// rest name packages that are bundled, which users do not have.
import { readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from './ready.mjs';

const TYPES = join(root, 'dist', 'types');
const RELATIVE_IMPORT = /(?:from |import\(?) ?['"](\.[^'"]+)\.ts['"]/g;

// A set's loop also visits what is added on the way.
const reached = new Set([join(TYPES, 'index.d.ts')]);
for (const file of reached) {
  for (const [, target] of readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT))
    reached.add(join(dirname(file), `${target}.d.ts`));
}

function prune(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) prune(path);
    else if (!reached.has(path)) rmSync(path);
  }
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}

prune(TYPES);
