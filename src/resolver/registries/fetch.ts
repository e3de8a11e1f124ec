// From a name and a range to a verified package in memory.
import { maxSatisfying, rcompare } from 'semver';
import { MusterError, toMusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { bundledNames } from '../names/bundled.ts';
import { installedNames, STATE_FOLDER } from '../installs/installed.ts';
import { isPortablePath } from '../packages/manifest.ts';
import { agentNotFound } from '../names/not-found.ts';
import { hashPackage, type AgentPackage, type Files } from '../packages/package.ts';
import { listProjectAgents } from '../names/project-agents.ts';
import { listRegistries } from './added.ts';
import type { Listing, OpenListing } from './listing.ts';
import type { Release } from './release.ts';

const MAX_VERSIONS_SHOWN = 10;

/** The one added registry that holds a name. All must answer: one that is down might hold the agent that was meant. */
export async function findListing(workspace: Workspace, open: OpenListing, name: string): Promise<Listing> {
  const answers = await Promise.allSettled(listRegistries(workspace).map(open));
  const listings = answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
  const holders = listings.filter((listing) => listing.entry(name));
  const choices = holders
    .map(({ registry }) => `\`muster install ${name} --registry ${registry.name}\``)
    .join(' or ');
  if (holders.length > 1) {
    const names = holders.map(({ registry }) => `'${registry.name}'`).join(' and ');
    throw new MusterError('ambiguous_agent', `Agent '${name}' is in the registries ${names}.`, {
      hint: `Choose one: ${choices}.`,
    });
  }
  const failure = answers.find((answer) => answer.status === 'rejected');
  if (failure) {
    const { code, message, hint, retryable } = toMusterError(failure.reason);
    const advice = choices ? `${hint}\nIf you mean the one that was found, run ${choices}.` : hint;
    throw new MusterError(code, `Could not look for agent '${name}'. ${message}`, {
      hint: advice,
      retryable,
    });
  }
  if (holders[0]) return holders[0];
  throw notFoundIn(workspace, listings, name);
}

function notFoundIn(workspace: Workspace, listings: Listing[], name: string): MusterError {
  const local = [...listProjectAgents(workspace).map((agent) => agent.name), ...installedNames(workspace)];
  return agentNotFound(name, [...bundledNames(), ...listings.flatMap((listing) => listing.names())], local);
}

/** The highest version in the range. With no range, a pre-release serves when there is nothing else. */
export function bestRelease(releases: Release[], range: string): Release | undefined {
  const versions = releases.map(({ version }) => version);
  const best = maxSatisfying(versions, range) ?? (range === '*' ? versions.sort(rcompare)[0] : undefined);
  return releases.find(({ version }) => version === best);
}

export function chooseRelease(workspace: Workspace, listing: Listing, name: string, range: string): Release {
  const releases = listing.entry(name)?.releases();
  if (!releases) throw notFoundIn(workspace, [listing], name);
  const best = bestRelease(releases, range);
  if (best) return best;
  const where = `the registry '${listing.registry.name}'`;
  if (releases.length === 0) {
    throw new MusterError('install_failed', `The entry for '${name}' in ${where} is damaged or unsafe.`, {
      hint: 'Ask its owner to publish the agent again.',
    });
  }
  const newest = releases
    .map(({ version }) => version)
    .sort(rcompare)
    .slice(0, MAX_VERSIONS_SHOWN);
  throw new MusterError('install_failed', `No version of '${name}' in ${where} matches ${range}.`, {
    hint: `It has ${newest.join(', ')}.`,
  });
}

export function otherContent(name: string, version: string, expectedBy: string): MusterError {
  return new MusterError(
    'integrity_failed',
    `The content of ${name} ${version} does not match the hash in ${expectedBy}.`,
    {
      hint: `Nothing was changed. A version's content must never change, so ask its publisher. If you trust it, run \`muster uninstall ${name}\` and install it again.`,
    },
  );
}

/** Why these files cannot be an agent's folder on every system, if they cannot. */
export function layoutProblem(main: string, files: Files): string | undefined {
  if (!files.has(main)) return `its main file, ${main}, is missing`;
  const seen = new Set<string>();
  for (const path of files.keys()) {
    const folded = path.normalize().toLowerCase();
    if (!isPortablePath(path)) return `${JSON.stringify(path)} is not a name that every system allows`;
    if (folded.split('/').includes(STATE_FOLDER)) return `${path} is a path that Muster keeps for itself`;
    if (seen.has(folded)) return `${path} differs from another file only in case`;
    seen.add(folded);
  }
  return undefined;
}

export async function fetchPackage(
  { registry }: Listing,
  name: string,
  release: Release,
): Promise<AgentPackage> {
  const { version, main, packed } = release;
  const files = await release.download();
  const hash = hashPackage(release, files);
  if (release.hash && release.hash !== hash) {
    throw new MusterError(
      'integrity_failed',
      `The content of ${name} ${version} does not match the hash in its registry.`,
      {
        hint: 'Nothing was changed. The archive was damaged or replaced, so ask its publisher.',
      },
    );
  }
  const problem = layoutProblem(main, files);
  if (problem) {
    throw new MusterError('install_failed', `${name} ${version} cannot be installed: ${problem}.`, {
      hint: 'Ask its publisher for a sound version.',
    });
  }
  return {
    name,
    version,
    hash,
    main,
    packed,
    files,
    origin: { registry: registry.name, address: registry.address },
  };
}
