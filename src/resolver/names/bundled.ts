import { join } from 'node:path';
import { packageRoot } from '../../system/package.ts';
import { isFile, namesIn } from '../folders.ts';

export const BUNDLED_MAIN = 'agent.yaml';
export const DEFAULT_AGENT = 'default-agent';

export function bundledFolder(name: string = ''): string {
  return join(packageRoot(), 'registry', name);
}

export function bundledNames(): string[] {
  return namesIn(bundledFolder()).filter((name) => isFile(join(bundledFolder(name), BUNDLED_MAIN)));
}

/** A bundled agent's name always means that agent. */
export function isReservedName(name: string): boolean {
  return bundledNames().includes(name);
}
