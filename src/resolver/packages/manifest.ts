import { isObject } from '../../core/json.ts';

/** How a package's files make an agent. Paths start at the package's folder, and use `/`. */
export interface Manifest {
  main: string;
  /** The sub-agents that a relative path does not reach, and where each was packed. */
  packed?: PackedAgent[];
}

export interface PackedAgent {
  /** The folder of the file that refers to it. */
  from: string;
  reference: string;
  main: string;
  version?: string;
}

/** A registry that a package came from. */
export interface Origin {
  registry: string;
  address: string;
}

/** Whether a path stays inside its folder, and means the same, on every system. */
export function isPortablePath(path: unknown): path is string {
  return (
    typeof path === 'string' && path.split('/').every((part) => /^[^\\:\p{Cc}]*[^\\:\p{Cc}. ]$/u.test(part))
  );
}

function isPackedAgent(value: unknown): value is PackedAgent {
  return (
    isObject(value) &&
    typeof value.from === 'string' &&
    typeof value.reference === 'string' &&
    isPortablePath(value.main)
  );
}

export function isManifest(value: unknown): value is Manifest {
  if (!isObject(value)) return false;
  const { main, packed = [] } = value;
  return isPortablePath(main) && Array.isArray(packed) && packed.every(isPackedAgent);
}

export function isHash(value: unknown): value is string {
  return typeof value === 'string' && /^sha256-[0-9a-f]{64}$/.test(value);
}
