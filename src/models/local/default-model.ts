// Decides which model serves when the user has chosen none.
import { freemem, totalmem } from 'node:os';
import type { Workspace } from '../../core/workspace.ts';
import { formatBytes } from '../../system/text-file.ts';
import { diskShortage } from './disk.ts';
import { denialIn, isOffline } from './fetch/hub.ts';
import { modelsFolder, presenceOf, surveyModel, type Presence } from './fetch/model-file.ts';
import type { Survey } from './fetch/survey.ts';
import { DEFAULT_MODELS, type DefaultModel, type Memory } from './known-models.ts';
import { rememberRefusal, rememberedRefusal } from './refusals.ts';

export interface Choice {
  /** Absent when none can be had, and `local/light` serves. */
  model?: DefaultModel;
  /** The better models, each with a clause that says why it does not serve. */
  passedOver: { repo: string; reason: string }[];
  /** What getting the model takes. Absent when it is ready, and when the hub was not asked. */
  needs?: Survey;
}

/** Looks at a model that is not ready, and that nothing known rules out. */
type Inquiry = (model: DefaultModel, presence: Presence) => Promise<{ obstacle?: string; needs?: Survey }>;

const NEAREST_FIRST: Presence[] = ['ready', 'begun', 'absent'];

function machineMemory(): Memory {
  const total = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  // Only Linux counts the caches that it would give up as free.
  return { total, available: process.platform === 'linux' ? freemem() : total };
}

function memoryShortage(needed: Memory, { total, available }: Memory): string | undefined {
  if (total < needed.total) {
    return `it needs ${formatBytes(needed.total)} of memory, and there is ${formatBytes(total)}`;
  }
  if (available >= needed.available) return undefined;
  return `it needs ${formatBytes(needed.available)} of free memory, and there is ${formatBytes(available)}`;
}

function knownObstacle(workspace: Workspace, model: DefaultModel, memory: Memory): string | undefined {
  const shortage = memoryShortage(model.memory, memory);
  if (shortage || presenceOf(workspace, model.source) !== 'absent') return shortage;
  return isOffline(workspace.env) ? 'HF_HUB_OFFLINE is set' : rememberedRefusal(workspace, model.source.repo);
}

/** What is on this machine, whole or in part, goes before a better model that would be a new download. */
async function choose(workspace: Workspace, memory: Memory, inquire: Inquiry): Promise<Choice> {
  const obstacles = new Map(DEFAULT_MODELS.map((model) => [model, knownObstacle(workspace, model, memory)]));
  const explain = (models: DefaultModel[]): Choice['passedOver'] =>
    models.map((model) => ({
      repo: model.source.repo,
      reason: obstacles.get(model) ?? 'a model that is already on this machine goes first',
    }));

  for (const presence of NEAREST_FIRST) {
    for (const [rank, model] of DEFAULT_MODELS.entries()) {
      if (obstacles.get(model) || presenceOf(workspace, model.source) !== presence) continue;
      const { obstacle, needs } = presence === 'ready' ? {} : await inquire(model, presence);
      if (!obstacle) return { model, needs, passedOver: explain(DEFAULT_MODELS.slice(0, rank)) };
      obstacles.set(model, obstacle);
    }
  }
  return { passedOver: explain(DEFAULT_MODELS) };
}

/** Asks the hub if it has to, and fetches no weights. */
export function chooseDefault(
  workspace: Workspace,
  signal: AbortSignal,
  memory: Memory = machineMemory(),
): Promise<Choice> {
  // A hub that is out of reach is not waited for a second time.
  let outOfReach: string | undefined;
  return choose(workspace, memory, async ({ source }, presence) => {
    if (outOfReach && presence === 'absent') return { obstacle: outOfReach };
    try {
      const needs = await surveyModel(workspace, source, signal);
      return { needs, obstacle: await diskShortage(modelsFolder(workspace), needs.diskBytes) };
    } catch (error) {
      const denial = denialIn(error);
      if (!denial) throw error;
      if (denial.refusedWith) await rememberRefusal(workspace, source.repo, denial.reason);
      if (denial.isOutOfReach) outOfReach = denial.reason;
      return { obstacle: denial.reason };
    }
  });
}

/** The choice as far as it is known without asking the hub. */
export function predictDefault(workspace: Workspace, memory: Memory = machineMemory()): Promise<Choice> {
  return choose(workspace, memory, async ({ usualDiskBytes }, presence) =>
    presence === 'absent' ? { obstacle: await diskShortage(modelsFolder(workspace), usualDiskBytes) } : {},
  );
}
