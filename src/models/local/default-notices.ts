// What the user is told about the choice of a default model.
import { CAPABLE_MODEL_HINT } from '../../core/remedy.ts';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Workspace } from '../../core/workspace.ts';
import { formatBytes } from '../../system/text-file.ts';
import type { Choice } from './default-model.ts';
import { isOffline } from './fetch/hub.ts';
import { modelPath, presenceOf } from './fetch/model-file.ts';
import type { Survey } from './fetch/survey.ts';
import { EMBEDDER, LIGHT_NAME, LIGHT_WRITER, type DefaultModel } from './known-models.ts';
import { RUNTIME_NAME, runtimeFolder } from './runtime/install.ts';

/** A sentence for each model that does not serve. */
export function whyNotBetter({ passedOver }: Choice): string[] {
  return passedOver.map(({ repo, reason }) => `${repo} is not used: ${reason}.`);
}

function describeWork({ source }: DefaultModel, needs: Survey, folder: string): string {
  const kept = `${formatBytes(needs.keptBytes)} in ${folder}`;
  const downloads = `downloads ${formatBytes(needs.downloadBytes)}`;
  if (source.file) return `Muster now ${downloads}, once, and keeps ${kept}.`;
  if (needs.missing.length === 0) return `Muster now converts its weights, once, and keeps about ${kept}.`;
  return `Muster now ${downloads}, once, converts it, and keeps about ${kept}. Meanwhile it needs ${formatBytes(needs.diskBytes)} of disk.`;
}

/** Said before anything is downloaded or converted. */
export function fetchNotice(
  workspace: Workspace,
  choice: Choice,
  model: DefaultModel,
  needs: Survey,
): string {
  return [
    `No key is set and no model is named, so Muster will run ${model.source.repo} on this machine.`,
    ...whyNotBetter(choice),
    describeWork(model, needs, dirname(modelPath(workspace, model.source))),
    ...(existsSync(runtimeFolder(workspace))
      ? []
      : [`It also installs ${RUNTIME_NAME} from npm, to run it.`]),
    'You can stop at any time: the same command goes on from there.',
    `To use another model: ${CAPABLE_MODEL_HINT} To route and search with a small download: --model ${LIGHT_NAME}.`,
  ].join('\n');
}

export function fallBackWarning(workspace: Workspace, choice: Choice): string {
  const isFetched = [EMBEDDER, LIGHT_WRITER].every((source) => presenceOf(workspace, source) === 'ready');
  return [
    ...whyNotBetter(choice),
    `Using ${LIGHT_NAME}, which routes and searches, but cannot choose tools, judge or write a real reply.`,
    ...(isFetched || isOffline(workspace.env) ? [] : ['It downloads up to 360 MB, as it needs it.']),
    CAPABLE_MODEL_HINT,
  ].join(' ');
}
