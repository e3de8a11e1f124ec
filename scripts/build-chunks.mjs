// esbuild splits only ES modules, which Node is slow to load and cannot cache. So each chunk is rewritten as
// a function for src/system/chunks.ts to load, and each entry point is a small module that starts that loader.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as esbuild from 'esbuild';

const IMPORT_OF_CHUNK = /\bimport\(("\.\/[\w.-]+\.cjs")\)/g;

export async function writeChunks(root, outputFiles) {
  const folder = join(root, 'dist', 'chunks');
  mkdirSync(folder, { recursive: true });
  const written = outputFiles.map(async ({ path, text }) => {
    const source = text.replace(IMPORT_OF_CHUNK, 'Promise.resolve().then(() => require($1))');
    const { code } = await esbuild.transform(source, {
      format: 'cjs',
      target: 'node20',
      minifyWhitespace: true,
      define: { 'import.meta': '__importMeta' },
      banner: "module.exports = (function (module, require, __importMeta) { 'use strict';",
      footer: '});',
    });
    writeFileSync(join(folder, basename(path)), code);
  });
  await Promise.all(written);
}

/** `start` gives the statements that follow, from an expression for the chunk's exports and their names. */
export function writeEntry(root, metafile, { file, source, start, hashbang = '' }) {
  const [path, { exports }] = Object.entries(metafile.outputs).find(
    ([, { entryPoint }]) => entryPoint === source,
  );
  const isModule = !file.endsWith('.cjs');
  const url = isModule ? 'import.meta.url' : "require('node:url').pathToFileURL(__filename).href";
  const contents = `${hashbang}
    import { openChunks } from './src/system/chunks.ts';
    const chunks = openChunks(${url});
    ${start(`chunks.load('./${basename(path)}')`, exports)}`;
  return esbuild.build({
    absWorkingDir: root,
    stdin: { contents, resolveDir: root },
    outfile: `dist/${file}`,
    bundle: true,
    format: isModule ? 'esm' : 'cjs',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  });
}
