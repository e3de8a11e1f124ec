import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { openChunks } from './chunks.ts';

function packageWith(chunks: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), 'muster-chunks-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  mkdirSync(join(root, 'dist', 'chunks'), { recursive: true });
  for (const [name, body] of Object.entries(chunks)) {
    writeFileSync(join(root, 'dist', 'chunks', name), `module.exports = (module, require) => { ${body} };`);
  }
  return { root, open: () => openChunks(pathToFileURL(join(root, 'dist', 'cli.cjs')).href) };
}

test('chunks share one copy of each other, whoever compiled them', () => {
  const chunks = packageWith({
    'shared.cjs': 'module.exports = {};',
    'plain.cjs': "module.exports = require('./shared.cjs');",
    'importing.cjs': "const later = () => import('node:os'); module.exports = require('./shared.cjs');",
  }).open();
  expect(chunks.load('./plain.cjs')).toBe(chunks.load('./importing.cjs'));
});

test('compiled code is stored, and replaced when V8 refuses it', () => {
  const { root, open } = packageWith({ 'a.cjs': 'module.exports = 42;' });
  const first = open();
  first.load('./a.cjs');
  first.saveCompiledCode();
  const cache = join(root, '.cache', 'code');
  const file = join(cache, readdirSync(cache)[0]!, 'a.cjs.bin');
  expect(readFileSync(file).length).toBeGreaterThan(0);

  writeFileSync(file, 'not code');
  // V8 remembers a script that this process has compiled, and would not look at the file.
  writeFileSync(
    join(root, 'dist', 'chunks', 'a.cjs'),
    'module.exports = (module) => { module.exports = 43; };',
  );
  const second = open();
  expect(second.load('./a.cjs')).toBe(43);
  second.saveCompiledCode();
  expect(readFileSync(file, 'utf8')).not.toBe('not code');
});

test('a cache that cannot be written is no failure', () => {
  const { root, open } = packageWith({ 'a.cjs': 'module.exports = 42;' });
  writeFileSync(join(root, '.cache'), '');
  const chunks = open();
  expect(chunks.load('./a.cjs')).toBe(42);
  expect(() => chunks.saveCompiledCode()).not.toThrow();
});
