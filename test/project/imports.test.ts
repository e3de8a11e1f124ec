import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';

const SOURCE = join(packageRoot(), 'src');
/** These run in a sandbox, where nothing of Node exists. */
const PORTABLE = ['core', 'engine', 'parsers'];
const WITHOUT_PACKAGES = ['core', 'engine'];

/** The table on the architecture page is the rule: a folder, its job, and what it may import. */
const page = readFileSync(join(packageRoot(), 'docs', 'architecture.md'), 'utf8');
const allowed = new Map(
  Array.from(page.matchAll(/^\| `(\w+)\/` \|.*\|(.*)\|$/gm), ([, folder, imports]) => [
    folder,
    imports.match(/\w+/g) ?? [],
  ]),
);

/** Imports of types and those behind `import()` count too. */
const imports = new Map(
  (readdirSync(SOURCE, { recursive: true }) as string[])
    .filter((file) => file.includes(sep) && /(?<!\.test)\.ts$/.test(file))
    .map((file) => {
      const text = readFileSync(join(SOURCE, file), 'utf8');
      const found = text.matchAll(
        /(?:^(?:import|export|\}) [^'\n]*from |\bimport\(\s*|^import |^\} from )'([^']+)'/gm,
      );
      return [file, Array.from(found, ([, target]) => target)];
    }),
);

const fileAt = (from: string, target: string) => join(dirname(from), target);
const folderOf = (file: string) => file.split(sep)[0];

function isAllowed(file: string, target: string) {
  const folder = folderOf(file);
  if (target.startsWith('node:')) return !PORTABLE.includes(folder);
  if (!target.startsWith('.')) return !WITHOUT_PACKAGES.includes(folder);
  const may = allowed.get(folder) ?? [];
  const above = [...allowed.keys()].slice(0, [...allowed.keys()].indexOf(folder));
  const imported = folderOf(fileAt(file, target));
  return imported === folder || (above.includes(imported) && (may.includes(imported) || may.includes('all')));
}

test('each folder imports only what the architecture page allows, from the rows above its own', () => {
  const breaches = [...imports].flatMap(([file, targets]) =>
    targets.filter((target) => !isAllowed(file, target)).map((target) => `${file} imports ${target}`),
  );
  expect([...imports.values()].flat().length).toBeGreaterThan(1000);
  expect(breaches).toEqual([]);
});

test('no files import each other in a circle', () => {
  const cleared = new Set<string>();
  const circles: string[] = [];
  function visit(file: string, path: string[]) {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' → '));
    if (path.includes(file) || cleared.has(file)) return;
    for (const target of imports.get(file) ?? []) {
      if (target.startsWith('.')) visit(fileAt(file, target), [...path, file]);
    }
    cleared.add(file);
  }
  for (const file of imports.keys()) visit(file, []);
  expect(circles).toEqual([]);
});
