import { MusterError } from '../core/errors.ts';

/** The version of every format that the resolver stores: the index, the lockfile and the files in `MUSTER_HOME`. */
export const FORMAT = 1;

export function refuseNewerFormat(format: unknown, what: string): void {
  if (typeof format !== 'number' || format <= FORMAT) return;
  throw new MusterError(
    'invalid_file',
    `${what} has format ${format}, and this Muster reads format ${FORMAT}.`,
    {
      hint: 'Upgrade Muster.',
    },
  );
}

export function storedJson(value: object): string {
  return `${JSON.stringify({ format: FORMAT, ...value }, null, 2)}\n`;
}
