import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MusterError, messageOf } from '../../../core/errors.ts';
import { clip, oneLine } from '../../../core/text.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { RUNTIME_NAME, fittingBuild, runtimeFolder } from './install.ts';
import type { Llama, LlamaLibrary, LlamaModel } from './llama-types.ts';
import { fixedThreads, freeCores, sampleCpu, usableCores } from './threads.ts';

const SAMPLE_MS = 200;

export interface Runtime {
  library: LlamaLibrary;
  llama: Llama;
  /** A context never uses more threads than were allowed when it was made, so all are allowed meanwhile. */
  makeContext<T>(make: (threads: number) => Promise<T>): Promise<T>;
  load(file: string, signal?: AbortSignal): Promise<LlamaModel>;
  /** Runs inference, and meanwhile keeps the number of threads within the free cores. */
  compute<T>(work: () => Promise<T>): Promise<T>;
}

/** Starts the installed runtime. */
export async function startRuntime(workspace: Workspace): Promise<Runtime> {
  const fixed = fixedThreads(workspace.env);
  const folder = runtimeFolder(workspace);
  let sample = sampleCpu();
  // llama.cpp's log stays off the terminal. Its first error is kept, since a failure says little else.
  let firstError: string | undefined;
  let library: LlamaLibrary;
  let llama: Llama;
  try {
    const entry = pathToFileURL(join(folder, 'node_modules', 'node-llama-cpp', 'dist', 'index.js'));
    library = (await import(/* @vite-ignore */ entry.href)) as LlamaLibrary;
    llama = await library.getLlama({
      gpu: /metal|cuda|vulkan/.exec(fittingBuild(workspace.env))?.[0] ?? false,
      build: 'never',
      progressLogs: false,
      logLevel: 'error',
      logger: (_, message) => void (firstError ??= message),
    });
  } catch (error) {
    throw new MusterError('model_unavailable', `${RUNTIME_NAME} did not start: ${messageOf(error)}`, {
      remedy: {
        action: 'capable_model',
        note: `To install it again, delete ${folder}. On Linux it needs glibc.`,
      },
      cause: error,
    });
  }

  const threads = fixed ?? usableCores(llama.cpuMathCores);
  llama.maxThreads = threads;
  let contextsInMaking = 0;
  const adjust = (): void => {
    if (fixed || contextsInMaking > 0 || performance.now() - sample.at < SAMPLE_MS / 2) return;
    const next = sampleCpu();
    llama.maxThreads = freeCores(sample, next, threads);
    sample = next;
  };

  return {
    library,
    llama,
    async makeContext(make) {
      contextsInMaking++;
      llama.maxThreads = threads;
      try {
        return await make(threads);
      } finally {
        contextsInMaking--;
      }
    },
    async load(file, signal) {
      firstError = undefined;
      try {
        return await llama.loadModel({ modelPath: file, loadSignal: signal });
      } catch (error) {
        signal?.throwIfAborted();
        const cause = clip(oneLine(firstError ?? messageOf(error)), 300);
        throw new MusterError('model_unavailable', `Could not load ${file}: ${cause}`, {
          hint: 'It must be a whole GGUF file that fits in memory. If Muster fetched it, delete it to fetch it again.',
          cause: error,
        });
      }
    },
    async compute(work) {
      adjust();
      const timer = setInterval(adjust, SAMPLE_MS);
      try {
        return await work();
      } finally {
        clearInterval(timer);
      }
    },
  };
}
