import { MusterError } from '../../core/errors.ts';
import type { Manifest } from '../packages/manifest.ts';
import type { Files } from '../packages/package.ts';

/** One version that a registry offers, whatever the format of its index. */
export interface Release extends Manifest {
  version: string;
  /** Absent in a Dexto registry, where the content may change under the same version. */
  hash?: string;
  download(): Promise<Files>;
}

export function missingFromRegistry(path: string): MusterError {
  return new MusterError(
    'install_failed',
    `The registry's index names ${path}, and the registry does not hold it.`,
    {
      hint: 'Ask its owner to publish the agent again.',
    },
  );
}
