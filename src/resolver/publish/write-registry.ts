import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gt, valid } from 'semver';
import { MusterError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { compareText } from '../../core/text.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { writeArchive } from '../packages/archive.ts';
import { isFile } from '../folders.ts';
import type { AgentPackage } from '../packages/package.ts';
import { parseIndex } from '../registries/listing.ts';
import { archivePath, INDEX } from '../registries/muster-index.ts';
import { storedJson } from '../stored-format.ts';

/** The index with the package in it, or `undefined` when it is there already. */
export function indexWith(folder: string, agent: AgentPackage, description: string): string | undefined {
  const { name, version, hash, main, packed } = agent;
  const file = join(folder, INDEX);
  const agents = new Map(Object.entries(isFile(file) ? parseIndex(readFileSync(file), file).agents : {}));
  const twin = [...agents.keys()].find(
    (other) => other !== name && other.toLowerCase() === name.toLowerCase(),
  );
  if (twin) {
    throw new MusterError(
      'already_exists',
      `The registry has '${twin}', which some disks cannot tell from '${name}'.`,
      {
        hint: 'Publish it with --as <name>.',
      },
    );
  }
  const stored = agents.get(name);
  const entry = isObject(stored) ? stored : {};
  const versions = isObject(entry.versions) ? entry.versions : {};
  const existing = versions[version];
  if (isObject(existing) && existing.hash === hash) return undefined;
  if (existing) {
    throw new MusterError(
      'already_exists',
      `${name} ${version} already exists in ${folder}, with other content.`,
      {
        hint: `A version never changes. Raise \`version\` in the agent's file, or publish it with --as ${name}@<version>.`,
      },
    );
  }
  const isLatest = !Object.keys(versions).some((other) => valid(other) && gt(other, version));
  agents.set(name, {
    ...entry,
    ...(isLatest && { description }),
    versions: { ...versions, [version]: { hash, main, packed } },
  });
  return storedJson({ agents: Object.fromEntries([...agents].sort(([a], [b]) => compareText(a, b))) });
}

/** Says whether the version is new. The archive lands before the index names it, so a reader never meets a gap. */
export async function addToRegistry(
  folder: string,
  agent: AgentPackage,
  description: string,
): Promise<boolean> {
  return withLock(join(folder, INDEX), async () => {
    const index = indexWith(folder, agent, description);
    await writeFileAtomic(join(folder, archivePath(agent.name, agent.version)), writeArchive(agent.files));
    if (index) await writeFileAtomic(join(folder, INDEX), index);
    return index !== undefined;
  });
}
