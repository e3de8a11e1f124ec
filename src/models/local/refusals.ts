// Remembers for a day which models the hub refused, so that each command does not ask again.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { Workspace } from '../../core/workspace.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { hubName } from './fetch/hub.ts';
import { modelsFolder } from './fetch/model-file.ts';

/** A file of another format is ignored, which costs one question. */
const FORMAT = 2;
const REFUSAL_MS = 24 * 60 * 60 * 1000;

export function refusalFile(workspace: Workspace): string {
  return join(modelsFolder(workspace), 'refusal.json');
}

/** Another hub, or a token, may get another answer. */
function asker({ env }: Workspace): string {
  return `${hubName(env)} ${env.HF_TOKEN ? 'with' : 'without'} a token`;
}

function refusalsByRepo(workspace: Workspace): JsonObject {
  const file = refusalFile(workspace);
  const stored = existsSync(file) ? tryParseJson(readFileSync(file, 'utf8')) : undefined;
  if (!isObject(stored) || stored.format !== FORMAT || stored.asked !== asker(workspace)) return {};
  return isObject(stored.refusals) ? stored.refusals : {};
}

export function rememberedRefusal(workspace: Workspace, repo: string): string | undefined {
  const refusal = refusalsByRepo(workspace)[repo];
  if (!isObject(refusal)) return undefined;
  const age = Date.now() - Date.parse(String(refusal.at));
  return age >= 0 && age < REFUSAL_MS ? `${String(refusal.reason)} less than a day ago` : undefined;
}

export async function rememberRefusal(workspace: Workspace, repo: string, reason: string): Promise<void> {
  const refusals = { ...refusalsByRepo(workspace), [repo]: { at: new Date().toISOString(), reason } };
  const text = JSON.stringify({ format: FORMAT, asked: asker(workspace), refusals });
  // A home that cannot be written only costs the same question next time.
  await writeFileAtomic(refusalFile(workspace), text).catch(() => {});
}
