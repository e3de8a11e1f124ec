import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, readdir, rename, rm, statfs } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { MusterError, messageOf, systemCodeOf } from '../../../core/errors.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { makeFolder, statIfPresent } from '../../../system/files.ts';
import { httpFollow } from '../../../system/http.ts';
import { formatBytes } from '../../../system/text-file.ts';
import { hubHeaders, type HubFile } from './hub.ts';

/** A connection that breaks is picked up again, until this many in a row have brought nothing. */
const MAX_FRUITLESS_ATTEMPTS = 2;
const IDLE_SECONDS = 120;
const MIN_BYTES_FOR_A_BAR = 4 * 1024 * 1024;
const SHA256_LENGTH = 64;

interface Download extends HubFile {
  /** Where the bytes gather. */
  part: string;
  label: string;
}

const sizeOf = (file: string): number => statIfPresent(file)?.size ?? 0;

function isDiskFault(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EACCES|EROFS|EIO)$/.test(systemCodeOf(error) ?? '');
}

async function ensureRoom({ part, size = 0, label }: Download): Promise<void> {
  const disk = await statfs(dirname(part)).catch(() => undefined);
  const free = disk?.blocks ? disk.bavail * disk.bsize : Infinity;
  if (size - sizeOf(part) <= free) return;
  throw new MusterError(
    'file_system',
    `${label} needs ${formatBytes(size)}, and ${dirname(part)} has ${formatBytes(free)} free.`,
    { hint: 'Free some space, or set MUSTER_HOME to a folder on a larger disk.' },
  );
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

async function isIntact({ part, size, hash }: Download, signal: AbortSignal): Promise<boolean> {
  if (size !== undefined && sizeOf(part) !== size) return false;
  if (!hash) return true;
  const digest =
    hash.length === SHA256_LENGTH
      ? createHash('sha256')
      : createHash('sha1').update(`blob ${sizeOf(part)}\0`);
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
  // The hash is in the name, so that a part of an older version is never continued.
  const job = { ...file, label, part: `${target}.${file.hash?.slice(0, 12) ?? 'unverified'}.part` };
  const folder = dirname(target);
  makeFolder(folder);
  for (const name of await readdir(folder)) {
    const isOurs = name.startsWith(`${basename(target)}.`) && name.endsWith('.part');
    if (isOurs && name !== basename(job.part)) await rm(join(folder, name));
  }
  await ensureRoom(job);
  if (!job.hash || sizeOf(job.part) !== job.size) await fetchWhole(workspace, job, signal);
  if (!(await isIntact(job, signal))) {
    await rm(job.part);
    throw new MusterError(
      'integrity_failed',
      `${label} does not match the hub's checksum, and was deleted.`,
      {
        hint: 'Run the command again. If it happens again, check HF_ENDPOINT and any proxy.',
        retryable: true,
      },
    );
  }
  await rename(job.part, target);
}
