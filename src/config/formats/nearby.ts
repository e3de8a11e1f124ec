// Other tools name files and agents by their own rules. These find them from the file's folder.
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { McpServer } from '../../core/agent-config.ts';
import { statIfPresent } from '../../system/files.ts';
import type { Field } from './field.ts';

/** A path as our files write it: from the file's folder, with forward slashes. */
export function pathFrom(folder: string, target: string): string {
  const way = relative(folder, resolve(folder, target)).replaceAll(sep, '/');
  return /^(\.\.\/|\w:)/.test(way) ? way : `./${way}`;
}

/** The first of these paths that is a file. */
export function firstFile(file: string, candidates: string[]): string | undefined {
  const folder = dirname(file);
  const found = candidates.find((candidate) => statIfPresent(resolve(folder, candidate))?.isFile());
  return found && pathFrom(folder, found);
}

/** A file to add to the instruction. These formats go on without one that is missing. */
export function promptFile(at: Field, file: string, path: string): string[] {
  const found = firstFile(file, [path]);
  if (found) at.mapped(`${found} is added to the instruction.`);
  else at.warn(`${path} is not beside this file, so the instruction goes without it.`);
  return found ? [found] : [];
}

/** A server starts in its agent's folder. When the agent moves, each word that names a file there must follow. */
export function moveServer(server: McpServer, folder: string, rename: (path: string) => string): McpServer {
  if (!('command' in server)) return server;
  const move = (word: string): string => {
    const isPath = /[./\\]/.test(word) && !isAbsolute(word) && statIfPresent(resolve(folder, word));
    return isPath ? rename(resolve(folder, word)) : word;
  };
  return { ...server, command: move(server.command), args: server.args?.map(move) };
}
