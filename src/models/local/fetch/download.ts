import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { MusterError, messageOf } from '../../../core/errors.ts';
import type { Environment } from '../../../core/variables.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { makeFolder } from '../../../system/files.ts';
import { httpFollow } from '../../../system/http.ts';
import { decodeText, formatBytes } from '../../../system/text-file.ts';
import { MIN_BYTES_FOR_A_BAR, isDiskFault, partPath, removeOtherParts, sizeOf } from '../disk.ts';
import { hubHeaders, type HubFile } from './hub.ts';

/** A connection that breaks is picked up again, until this many in a row have brought nothing. */
const MAX_FRUITLESS_ATTEMPTS = 2;
const IDLE_SECONDS = 120;
const SHA256_LENGTH = 64;

interface Download extends HubFile {
  /** Where the bytes gather. */
  part: string;
  label: string;
}

async function fetchRest(workspace: Workspace, job: Download, signal: AbortSignal): Promise<void> {
  const { env, reporter } = workspace;
  const { url, part, size = 0, label } = job;
  // Without a hash, nothing would show that the two halves came from different versions.
  const start = job.hash && sizeOf(part) < size ? sizeOf(part) : 0;
  const headers = { ...hubHeaders(env), ...(start > 0 && { range: `bytes=${start}-` }) };
  const response = await httpFollow(url, { env, headers, signal, idleSeconds: IDLE_SECONDS });
  try {
    const resumed = response.statusCode === 206;
    if (!resumed && response.statusCode !== 200) throw new Error(`the hub answered ${response.statusCode}`);
    let done = resumed ? start : 0;
    const file = await open(part, resumed ? 'a' : 'w');
    try {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        await file.appendFile(chunk);
        done += chunk.length;
        if (size >= MIN_BYTES_FOR_A_BAR) reporter.progress(`Fetching ${label}`, done, size, 'bytes');
        if (size > 0 && done > size) return;
      }
      await file.sync();
    } catch (error) {
      // A stream that breaks ends its loop at once, with what it had received still unread.
      const unread = response.errored ? (response.read() as Buffer | null) : null;
      if (unread && !isDiskFault(error)) await file.appendFile(unread);
      throw error;
    } finally {
      await file.close();
    }
    if (done < size) throw new Error('the connection closed early');
  } finally {
    response.destroy();
  }
}

async function fetchWhole(workspace: Workspace, job: Download, signal: AbortSignal): Promise<void> {
  let furthest = sizeOf(job.part);
  for (let fruitless = 1; ; fruitless++) {
    try {
      return await fetchRest(workspace, job, signal);
    } catch (error) {
      signal.throwIfAborted();
      const isDisk = isDiskFault(error);
      if (sizeOf(job.part) > furthest) [furthest, fruitless] = [sizeOf(job.part), 0];
      if (!isDisk && fruitless < MAX_FRUITLESS_ATTEMPTS) continue;
      throw new MusterError(
        isDisk ? 'file_system' : 'download_failed',
        `The download of ${job.label} stopped after ${formatBytes(furthest)}: ${messageOf(error)}.`,
        { hint: 'Run the command again: it goes on from there.', retryable: true, cause: error },
      );
    }
  }
}

function digestLike(hash: string, size: number): Hash {
  return hash.length === SHA256_LENGTH ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
}

function damaged(label: string): MusterError {
  return new MusterError('integrity_failed', `${label} does not match the hub's checksum, and was deleted.`, {
    hint: 'Run the command again. If it happens again, check HF_ENDPOINT and any proxy.',
    retryable: true,
  });
}

async function isIntact({ part, size, hash }: Download, signal: AbortSignal): Promise<boolean> {
  if (size !== undefined && sizeOf(part) !== size) return false;
  if (!hash) return true;
  const digest = digestLike(hash, sizeOf(part));
  for await (const chunk of createReadStream(part, { signal, highWaterMark: 4 * 1024 * 1024 })) {
    digest.update(chunk as Buffer);
  }
  return digest.digest('hex') === hash;
}

/** The target appears only when it is whole and verified. The caller holds a lock that covers it. */
export async function download(
  workspace: Workspace,
  file: HubFile,
  target: string,
  label: string,
  signal: AbortSignal,
): Promise<void> {
  const job = { ...file, label, part: partPath(target, file.hash) };
  makeFolder(dirname(target));
  await removeOtherParts(target, job.part);
  if (!job.hash || sizeOf(job.part) !== job.size) await fetchWhole(workspace, job, signal);
  if (!(await isIntact(job, signal))) {
    await rm(job.part);
    throw damaged(label);
  }
  await rename(job.part, target);
}

/** A small file's verified text. Nothing is written, so it needs no lock. */
export async function downloadText(
  env: Environment,
  { url, hash }: HubFile,
  label: string,
  maxBytes: number,
  signal: AbortSignal,
): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const response = await httpFollow(url, {
      env,
      headers: hubHeaders(env),
      signal,
      idleSeconds: IDLE_SECONDS,
    });
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`it is larger than ${formatBytes(maxBytes)}`);
      chunks.push(chunk);
    }
    if (response.statusCode !== 200) throw new Error(`the hub answered ${response.statusCode}`);
  } catch (error) {
    signal.throwIfAborted();
    throw new MusterError('download_failed', `The download of ${label} stopped: ${messageOf(error)}.`, {
      hint: 'Run the command again.',
      retryable: true,
      cause: error,
    });
  }
  const bytes = Buffer.concat(chunks);
  if (hash && digestLike(hash, size).update(bytes).digest('hex') !== hash) throw damaged(label);
  return decodeText(bytes);
}
