import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';

const SOURCE = join(packageRoot(), 'src');
/** These run in a sandbox, where nothing of Node exists. */
const PORTABLE = ['core', 'engine'];

/** The table on the architecture page is the rule: a folder, its job, and what it may import. */
function allowedImports() {
  const page = readFileSync(join(packageRoot(), 'docs', 'architecture.md'), 'utf8');
  const rows = [...page.matchAll(/^\| `(\w+)\/` \|.*\|(.*)\|$/gm)];
  return new Map(rows.map(([, folder, imports]) => [folder, [folder, ...(imports.match(/\w+/g) ?? [])]]));
}

function importsOf(file: string) {
  const text = readFileSync(join(SOURCE, file), 'utf8');
  return Array.from(text.matchAll(/(?:\bfrom |\bimport\(\s*|^import )'([^']+)'/gm), ([, target]) => target);
}

test('each folder imports only what the architecture page allows', () => {
  const allowed = allowedImports();
  const files = (readdirSync(SOURCE, { recursive: true }) as string[]).filter(
    (file) => file.includes(sep) && /(?<!\.test)\.ts$/.test(file),
  );
  const breaches = files.flatMap((file) => {
    const [folder] = file.split(sep);
    const may = allowed.get(folder) ?? [];
    return importsOf(file)
      .filter((target) => {
        if (target.startsWith('node:')) return PORTABLE.includes(folder);
        if (!target.startsWith('.') || may.includes('all')) return false;
        return !may.includes(relative(SOURCE, join(SOURCE, dirname(file), target)).split(sep)[0]);
      })
      .map((target) => `${file} imports ${target}`);
  });
  expect(files.length).toBeGreaterThan(100);
  expect(breaches).toEqual([]);
});
