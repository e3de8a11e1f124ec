// Decides between the default model and `local/light`.
import { existsSync, readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { join } from 'node:path';
import { isObject, tryParseJson } from '../../core/json.ts';
import { CAPABLE_MODEL_HINT } from '../../core/model.ts';
import type { Workspace } from '../../core/workspace.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { formatBytes } from '../../system/text-file.ts';
import { hubName, isOffline, lookUp } from './fetch/hub.ts';
import { modelPath, modelsFolder } from './fetch/model-file.ts';
import { DEFAULT_MODEL, LIGHT_NAME } from './known-models.ts';

const GIB = 1024 ** 3;
const NEEDED_TOTAL = 6 * GIB;
const NEEDED_AVAILABLE = 3.5 * GIB;
const REFUSAL_MS = 24 * 60 * 60 * 1000;

export interface Memory {
  total: number;
  available: number;
}

function machineMemory(): Memory {
  const total = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  // Only Linux counts the caches that it would give up as free.
  return { total, available: process.platform === 'linux' ? freemem() : total };
}

function shortage({ total, available }: Memory): string | undefined {
  if (total < NEEDED_TOTAL) {
    return `it needs ${formatBytes(NEEDED_TOTAL)} of memory, and there is ${formatBytes(total)}`;
  }
  if (available >= NEEDED_AVAILABLE) return undefined;
  return `it needs ${formatBytes(NEEDED_AVAILABLE)} of free memory, and there is ${formatBytes(available)}`;
}

export function refusalFile(workspace: Workspace): string {
  return join(modelsFolder(workspace), 'refusal.json');
}

/** Another hub, or a token, may get another answer. */
function asker({ env }: Workspace): string {
  return `${hubName(env)} ${env.HF_TOKEN ? 'with' : 'without'} a token`;
}

function rememberedRefusal(workspace: Workspace): string | undefined {
  const file = refusalFile(workspace);
  const refusal = existsSync(file) ? tryParseJson(readFileSync(file, 'utf8')) : undefined;
  if (!isObject(refusal) || refusal.format !== 1 || refusal.asked !== asker(workspace)) return undefined;
  const age = Date.now() - Date.parse(String(refusal.at));
  return age >= 0 && age < REFUSAL_MS ? `${String(refusal.reason)} less than a day ago` : undefined;
}

/** What rules the default model out, as far as is known without asking the hub. */
export function knownObstacle(workspace: Workspace, memory: Memory = machineMemory()): string | undefined {
  const short = shortage(memory);
  if (short || existsSync(modelPath(workspace, DEFAULT_MODEL))) return short;
  return isOffline(workspace.env) ? 'HF_HUB_OFFLINE is set' : rememberedRefusal(workspace);
}

/** Why the default model cannot be had, or `undefined` when it can. Nothing is downloaded. */
export async function findObstacle(
  workspace: Workspace,
  signal: AbortSignal,
  memory: Memory = machineMemory(),
): Promise<string | undefined> {
  const known = knownObstacle(workspace, memory);
  if (known || existsSync(modelPath(workspace, DEFAULT_MODEL))) return known;
  const answer = await lookUp(workspace.env, DEFAULT_MODEL.repo, DEFAULT_MODEL.file, signal);
  if (!('reason' in answer)) return undefined;
  if (answer.refusedWith) {
    const refusal = {
      format: 1,
      asked: asker(workspace),
      at: new Date().toISOString(),
      reason: answer.reason,
    };
    // A home that cannot be written only costs the same question next time.
    await writeFileAtomic(refusalFile(workspace), JSON.stringify(refusal)).catch(() => {});
  }
  return answer.reason;
}

export function describeObstacle(obstacle: string): string {
  return `The default model, ${DEFAULT_MODEL.repo}, cannot be had: ${obstacle}.`;
}

export function fallBackNotice(obstacle: string): string {
  return `${describeObstacle(obstacle)} Using ${LIGHT_NAME}, which routes, searches and writes plain replies, but cannot choose tools or judge. ${CAPABLE_MODEL_HINT}`;
}
