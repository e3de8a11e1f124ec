// Names come from folder listings, never from probing a path, so they match exactly on any disk.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compareText } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside } from '../../system/files.ts';
import { isFile, isFolder, namesIn } from '../folders.ts';
import { DEXTO_INDEX, mainFileOf, peek } from './main-file.ts';

export interface ProjectAgent {
  name: string;
  path: string;
}

type Wanted = (name: string) => boolean;

const AGENT_FILE = /\.(ya?ml|json)$/i;
export const NOT_AN_AGENT = new Set([
  'tool_library.yaml',
  'package.json',
  'package-lock.json',
  'node_modules',
  DEXTO_INDEX,
]);

function* ownAgents(folder: string, wanted: Wanted): Generator<ProjectAgent> {
  // A folder sorts before a file of its name, and so wins.
  for (const entry of namesIn(folder)) {
    const name = entry.replace(AGENT_FILE, '');
    if (entry.startsWith('.') || NOT_AN_AGENT.has(entry) || !wanted(name)) continue;
    const path = name === entry ? mainFileOf(join(folder, entry)) : join(folder, entry);
    if (path && isFile(path)) yield { name, path };
  }
}

function markdownFiles(folder: string): string[] {
  if (!isFolder(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((entry) => /\.md$/i.test(entry) && !/^readme\.md$/i.test(basename(entry)))
    .sort(compareText)
    .map((entry) => join(folder, entry));
}

function stemOf(file: string): string {
  return basename(file).replace(/(\.agent)?\.md$/i, '');
}

function declaredName(file: string): string | undefined {
  const [, frontMatter = ''] = peek(file).trimStart().split(/^---/m, 2);
  const written = /^name:([^#\n]*)/m.exec(frontMatter)?.[1]?.trim() ?? '';
  return /^(["']?)([^"']+)\1$/.exec(written)?.[2];
}

function* projectAgents({ project, home }: Workspace, wanted: Wanted): Generator<ProjectAgent> {
  if (project !== home) yield* ownAgents(join(project, 'agents'), wanted);
  // Claude Code knows an agent by its `name`, and Copilot by its file.
  for (const path of markdownFiles(join(project, '.claude', 'agents'))) {
    const name = declaredName(path) ?? stemOf(path);
    if (wanted(name)) yield { name, path };
  }
  for (const path of markdownFiles(join(project, '.github', 'agents'))) {
    if (wanted(stemOf(path))) yield { name: stemOf(path), path };
  }
}

export function findProjectAgent(workspace: Workspace, name: string): ProjectAgent | undefined {
  const [first] = projectAgents(workspace, (candidate) => candidate === name);
  return first;
}

/** Its folder, or its file if it has no folder of its own. */
export function placeOf({ project }: Workspace, { name, path }: ProjectAgent): string {
  const folder = join(project, 'agents', name);
  return isInside(folder, path) ? folder : path;
}

/** One for each name: the one that `findProjectAgent` gives. */
export function listProjectAgents(workspace: Workspace): ProjectAgent[] {
  const byName = new Map<string, ProjectAgent>();
  for (const agent of projectAgents(workspace, () => true)) {
    if (!byName.has(agent.name)) byName.set(agent.name, agent);
  }
  return [...byName.values()];
}
