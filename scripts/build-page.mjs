// Bundles web/ into dist/web: one page, one script, one stylesheet and an icon.
import * as esbuild from 'esbuild';

/** Gives the files that went in, for the licence notices. */
export async function buildPage(root) {
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: [
      { in: 'web/index.html', out: 'index' },
      { in: 'web/main.tsx', out: 'assets/page' },
      { in: 'web/styles/page.css', out: 'assets/page' },
      { in: 'web/icon.svg', out: 'assets/icon' },
    ],
    outdir: 'dist/web',
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    metafile: true,
    logLevel: 'warning',
  });
  return metafile.inputs;
}
