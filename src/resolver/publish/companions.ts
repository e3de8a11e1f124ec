import { basename, dirname, join } from 'node:path';
import type { Workspace } from '../../core/workspace.ts';
import { isInside } from '../../system/files.ts';
import { isFile, namesIn } from '../folders.ts';
import { mainFileOf } from '../names/main-file.ts';
import { filesUnder } from '../packages/package.ts';

/** What goes with an agent's file without being named: all of a folder that is its own, and nothing of one that it shares. */
export function companionsOf({ project, home }: Workspace, file: string, isNamedAsFolder: boolean): string[] {
  const folder = dirname(file);
  const looksLikeItsOwn =
    isNamedAsFolder || /^(root_)?agent\./.test(basename(file)) || basename(dirname(folder)) === 'agents';
  if (!looksLikeItsOwn || mainFileOf(folder) !== file || folder === join(project, 'agents')) return [];
  if (!isInside(folder, project) && !isInside(folder, home)) return filesUnder(folder);
  return namesIn(folder).filter(
    (name) => /^(readme|licen[cs]e)(\.\w+)?$/i.test(name) && isFile(join(folder, name)),
  );
}
