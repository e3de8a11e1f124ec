import { decodeText } from '../../system/text-file.ts';
import { BUNDLED_MAIN, bundledFolder } from '../names/bundled.ts';
import { peekKey } from '../names/main-file.ts';
import { hashPackage, readFolder, type AgentPackage } from './package.ts';

/** Known by its hash, so an installed copy follows the package whether or not its version was raised. */
export function bundledPackage(name: string): AgentPackage {
  const files = readFolder(bundledFolder(name));
  const version =
    peekKey(decodeText(files.get(BUNDLED_MAIN)?.bytes ?? Buffer.alloc(0)), 'version') ?? '0.0.0';
  return { name, version, main: BUNDLED_MAIN, hash: hashPackage({ main: BUNDLED_MAIN }, files), files };
}
