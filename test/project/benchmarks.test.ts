import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';

// They import from the source and are run seldom, so a file that moves would break them unnoticed.
test('all that the benchmarks import exists', async () => {
  const folder = join(packageRoot(), 'bench');
  const entryPoints = readdirSync(folder)
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(folder, name));
  const { outputFiles } = await build({
    entryPoints,
    outdir: 'unused',
    write: false,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    logLevel: 'silent',
  });
  expect(outputFiles).toHaveLength(entryPoints.length);
});
