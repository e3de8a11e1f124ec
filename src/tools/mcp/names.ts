import { sha256 } from '../../system/digest.ts';

/** Every provider takes a name of this length, made of letters, digits, `_` and `-`, that starts with a letter or `_`. */
const MAX_LENGTH = 64;

/** The name itself when providers take it and it is free; otherwise a near one, the same each time. */
export function safeName(wanted: string, taken: Pick<ReadonlySet<string>, 'has'>): string {
  const plain = wanted.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_');
  let name = plain;
  for (let attempt = 0; name.length > MAX_LENGTH || taken.has(name); attempt++) {
    const mark = sha256(`${attempt} ${wanted}`).slice(0, 6);
    name = `${plain.slice(0, MAX_LENGTH - mark.length - 1)}_${mark}`;
  }
  return name;
}
