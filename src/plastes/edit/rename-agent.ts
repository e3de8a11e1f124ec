import { rename } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isFolder } from '../../resolver/folders.ts';
import { isReservedName } from '../../resolver/names/bundled.ts';
import { listAgents } from '../../resolver/names/list.ts';
import { findProjectAgent, NOT_AN_AGENT, placeOf } from '../../resolver/names/project-agents.ts';
import { isPath } from '../../resolver/names/reference.ts';
import { mapReferences, usersOf } from '../../resolver/names/users.ts';
import { removeAgent, restoreAgent } from '../../resolver/removed.ts';
import { displayPath, isInside, statIfPresent } from '../../system/files.ts';
import { agentName } from '../names.ts';
import { assertValid, folderOf, type Files } from '../write.ts';
import { readOriginal, rewritten, writeChanges, type Original } from './agent-text.ts';

export interface Renamed {
  name: string;
  /** Those of other agents, which refer to it. */
  files: string[];
  /** The id under which the agent that had the name is kept. */
  replaced?: string;
}

function checkName(to: string): void {
  if (agentName(to, true) !== to) {
    throw new MusterError('invalid_input', 'A name has up to 48 letters, digits, - and _.', {
      hint: `Try ${agentName(to)}.`,
    });
  }
  if (isReservedName(to))
    throw new MusterError('already_exists', `${to} is the name of a bundled agent.`, {
      hint: 'Choose another.',
    });
}

/** Whatever uses the agent that is replaced must work with the one that takes its place. */
async function checkReplacement(
  workspace: Workspace,
  name: string,
  to: string,
  from: string,
  target: string,
): Promise<void> {
  for (const { agent, paths } of await usersOf(workspace, to)) {
    if (agent === name) {
      throw new MusterError('usage', `${name} uses ${to}, so in its place it would call itself.`, {
        hint: 'Choose another name.',
      });
    }
    const lost = paths.find(
      (path) => !isInside(target, path) || !statIfPresent(join(from, relative(target, path))),
    );
    if (lost) {
      throw new MusterError(
        'usage',
        `${agent} uses ${displayPath(workspace.cwd, lost)}, which would be gone.`,
        {
          hint: `First have ${agent} refer to ${to} by its name.`,
        },
      );
    }
  }
}

/** Gives one of the project's agents another name, there and wherever another of them refers to it. */
export async function renameAgent(
  workspace: Workspace,
  name: string,
  to: string,
  { replace = false }: { replace?: boolean } = {},
): Promise<Renamed> {
  const agent = findProjectAgent(workspace, name);
  if (!agent) {
    throw new MusterError('usage', `${name} is not one of this project's agents, so it keeps its name.`, {
      hint: 'For a copy of your own, make an agent that `extends` it.',
    });
  }
  if (to === name) return { name, files: [] };
  checkName(to);
  const main = await readOriginal(agent.path);
  const from = placeOf(workspace, agent);
  const target = folderOf(workspace, to) + (isFolder(from) ? '' : extname(from));
  if (NOT_AN_AGENT.has(basename(target)))
    throw new MusterError('invalid_input', `${basename(target)} is never taken for an agent.`, {
      hint: 'Choose another name.',
    });
  const isTaken = (await listAgents(workspace)).some((other) => other.name === to);
  if (isTaken && !replace)
    throw new MusterError('already_exists', `There is already an agent ${to}.`, {
      hint: 'Choose another name, or add --replace.',
    });
  if (isTaken) await checkReplacement(workspace, name, to, from, target);

  const withNewName = ({ file, config }: Original): typeof config =>
    mapReferences(config, (reference) => {
      if (!isPath(reference)) return reference === name ? to : reference;
      const path = resolve(dirname(file), reference);
      if (!isInside(from, path) || isInside(from, file)) return reference;
      const way = relative(dirname(file), join(target, relative(from, path))).replaceAll('\\', '/');
      return way.startsWith('../') ? way : `./${way}`;
    });
  const users = (await usersOf(workspace, name)).filter((user) => user.agent !== to);
  const others = await Promise.all(users.map(({ file }) => readOriginal(file)));
  const files: Files = rewritten(main, { ...main.config, name: to });
  for (const other of others) Object.assign(files, rewritten(other, withNewName(other)));
  await assertValid(files);

  const replaced = isTaken ? await removeAgent(workspace, to) : undefined;
  try {
    // On a disk that ignores case, a change of case alone finds the agent itself there.
    if (statIfPresent(target) && statIfPresent(target)?.ino !== statIfPresent(from)?.ino)
      throw new MusterError('already_exists', `${displayPath(workspace.cwd, target)} is in the way.`);
    await writeChanges([main, ...others], files, { last: () => rename(from, target) });
  } catch (error) {
    if (replaced) await restoreAgent(workspace, replaced.id);
    throw error;
  }
  return { name: to, files: others.map(({ file }) => file), replaced: replaced?.id };
}
