import { openSource } from './open-source.ts';
import { MusterError } from '../../core/errors.ts';
import { asText, isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { Workspace } from '../../core/workspace.ts';
import { decodeText } from '../../system/text-file.ts';
import { DEXTO_INDEX } from '../names/main-file.ts';
import { isAgentName } from '../names/reference.ts';
import { refuseNewerFormat } from '../stored-format.ts';
import type { Registry } from './added.ts';
import { dextoReleases } from './dexto-index.ts';
import { INDEX, MAX_INDEX_BYTES, musterReleases } from './muster-index.ts';
import type { Release } from './release.ts';
import { unreachable, type Source } from './source.ts';

/** What a registry offers. */
export interface Listing {
  registry: Registry;
  names(): string[];
  /** An entry is checked only when it is asked for, so a broken one harms no other, and a long index costs little. */
  entry(name: string): ListedAgent | undefined;
}

export interface ListedAgent {
  description: string;
  tags: string[];
  releases(): Release[];
}

/** Reads each registry at most once. */
export type OpenListing = (registry: Registry) => Promise<Listing>;

export type Index = JsonObject & { agents: JsonObject };

export function parseIndex(bytes: Uint8Array, what: string): Index {
  const index = tryParseJson(decodeText(bytes));
  if (isObject(index)) refuseNewerFormat(index.format, what);
  if (isObject(index) && isObject(index.agents)) return { ...index, agents: index.agents };
  throw new MusterError('registry_unreachable', `${what} is not JSON with a map of \`agents\`.`, {
    hint: 'Check that the address is that of a registry, and that a merge has not left markers in the file.',
  });
}

async function readIndex(registry: Registry, source: Source): Promise<Index> {
  for (const name of source.index ? [source.index] : [INDEX, DEXTO_INDEX]) {
    const bytes = await source.read(name, MAX_INDEX_BYTES);
    if (bytes) return parseIndex(bytes, `${name} of the registry '${registry.name}'`);
  }
  // A folder to which nothing has been published yet.
  if (source.locate) return { agents: {} };
  throw unreachable(registry, `there is no ${source.index ?? INDEX} at ${registry.address}.`);
}

function listingOf(registry: Registry, source: Source, { agents, version }: Index): Listing {
  return {
    registry,
    names: () => Object.keys(agents).filter(isAgentName),
    entry(name) {
      const entry = isAgentName(name) && Object.hasOwn(agents, name) ? agents[name] : undefined;
      if (!isObject(entry)) return undefined;
      return {
        description: typeof entry.description === 'string' ? entry.description : '',
        tags: Array.isArray(entry.tags) ? entry.tags.map(asText) : [],
        releases: () =>
          'source' in entry ? dextoReleases(source, entry, version) : musterReleases(source, name, entry),
      };
    },
  };
}

export async function withListings<T>(
  workspace: Workspace,
  signal: AbortSignal | undefined,
  work: (open: OpenListing) => Promise<T>,
): Promise<T> {
  const sources: Source[] = [];
  const listings = new Map<string, Promise<Listing>>();
  const read: OpenListing = async (registry) => {
    const source = await openSource(workspace, registry, signal);
    sources.push(source);
    return listingOf(registry, source, await readIndex(registry, source));
  };
  try {
    return await work((registry) => {
      const key = JSON.stringify(registry);
      const listing = listings.get(key) ?? read(registry);
      listings.set(key, listing);
      return listing;
    });
  } finally {
    await Promise.allSettled(listings.values());
    for (const source of sources) await source.close?.();
  }
}
