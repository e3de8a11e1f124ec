// Loads the chunks that the build leaves in dist/chunks/. Node's loader of ES modules, and compiling the
// same code at every start, would take most of a short command's time.

// An `import` of these would read every export, and so load much else.
const fs = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const path = process.getBuiltinModule('node:path');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

interface Module<Exports = unknown> {
  exports?: Exports;
}

/** What each chunk's file exports; see scripts/build-chunks.mjs. */
type Factory = (module: Module, require: (id: string) => unknown, importMeta: { url: string }) => void;

export interface Chunks {
  load(id: string): unknown;
  /** Stores V8's compiled code for the next start, where the package's folder can be written to. */
  saveCompiledCode(): void;
}

function readIfPossible(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

/** V8 does not look for damage, so a file is whole and on the disk before it has its name. */
function writeWhole(file: string, content: Buffer): void {
  const draft = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(draft, content, { flush: true, mode: 0o644 });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** `url` is that of a file in dist/. */
export function openChunks(url: string): Chunks {
  const dist = path.dirname(fileURLToPath(url));
  // A chunk's name holds a hash of its text, so code that is stored under that name is never stale.
  const cache = path.join(
    dist,
    '..',
    '.cache',
    'code',
    `${process.version}-${process.platform}-${process.arch}`,
  );
  const nodeRequire = createRequire(url);
  const modules = new Map<string, Module>();
  const unsaved = new Map<string, InstanceType<typeof Script>>();

  function compile(name: string): Factory {
    const filename = path.join(dist, 'chunks', name);
    const source = fs.readFileSync(filename, 'utf8');
    // `import()` works only in code that Node itself has compiled.
    if (source.includes('import(')) return nodeRequire(filename) as Factory;

    const cacheFile = path.join(cache, `${name}.bin`);
    const cachedData = readIfPossible(cacheFile);
    const script = new Script(`(module) => {${source}}`, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) unsaved.set(cacheFile, script);
    const file: Module<Factory> = {};
    (script.runInThisContext() as (module: Module) => void)(file);
    return file.exports as Factory;
  }

  function load(id: string): unknown {
    if (!id.startsWith('./')) return process.getBuiltinModule(id) ?? nodeRequire(id);
    let module = modules.get(id);
    if (!module) {
      module = { exports: {} };
      compile(path.basename(id))(module, load, { url });
      modules.set(id, module);
    }
    return module.exports;
  }

  function saveCompiledCode(): void {
    try {
      for (const [file, script] of unsaved) {
        fs.mkdirSync(cache, { recursive: true, mode: 0o755 });
        writeWhole(file, script.createCachedData());
      }
    } catch {
      // Without it the next start is slower, and nothing else.
    }
  }

  return { load, saveCompiledCode };
}
