import type { Readable } from 'node:stream';
import { startProcess, type Exit, type ProcessOptions } from './process.ts';
import { decodeText, formatBytes } from './text-file.ts';

export interface RunOptions extends ProcessOptions {
  signal: AbortSignal;
  seconds: number;
  /** For each of the two outputs. A process that writes more is stopped. */
  maxBytes: number;
}

export interface Finished extends Exit {
  stdout: string;
  stderr: string;
  /** Why it was stopped, if it did not end by itself. */
  stopped?: string;
}

function capture(stream: Readable | null, maxBytes: number, onOverflow: () => void): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on('data', (chunk: Buffer) => {
    if (size > maxBytes) return;
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) onOverflow();
  });
  return () => decodeText(Buffer.concat(chunks));
}

/** Runs a program to its end, within limits. It rejects when the program cannot start, and when cancelled. */
export async function runProcess(command: string, args: string[], options: RunOptions): Promise<Finished> {
  const { signal, seconds, maxBytes } = options;
  signal.throwIfAborted();
  const started = await startProcess(command, args, options);

  let stopped: string | undefined;
  const stop = (why: string): void => {
    if (stopped) return;
    stopped = why;
    void started.stop();
  };
  const cancel = (): void => stop('on request');
  const overflow = (): void => stop(`after writing more than ${formatBytes(maxBytes)}`);
  const stdout = capture(started.child.stdout, maxBytes, overflow);
  const stderr = capture(started.child.stderr, maxBytes, overflow);
  const timer = setTimeout(() => stop(`at its time limit of ${seconds} s`), seconds * 1000);
  signal.addEventListener('abort', cancel);
  if (signal.aborted) cancel();

  const exit = await started.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', cancel);
  signal.throwIfAborted();
  return { ...exit, stdout: stdout(), stderr: stderr(), stopped };
}
