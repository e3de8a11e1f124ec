// Files are packed as they are, never rewritten, so each must keep its place relative to whatever names it.
// A place is an absolute path: the file's own, or where it would be if it stood beside the agent that uses it.
import { dirname, join, normalize, relative, sep } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { isInside } from '../../system/files.ts';
import { createSizeGuard, readPackageFile, type PackageFile } from '../packages/package.ts';

export interface PackedFile extends PackageFile {
  /** Where it was read. Absent for a file that packing wrote. */
  source?: string;
}

export class Layout {
  readonly #files = new Map<string, PackedFile>();
  readonly #guard = createSizeGuard('The agent');
  /** The lowest folder that holds every place. */
  #root: string;

  constructor(folder: string) {
    this.#root = folder;
  }

  #reach(folder: string): void {
    while (!isInside(this.#root, folder) && dirname(this.#root) !== this.#root)
      this.#root = dirname(this.#root);
  }

  /** Makes room for a path that climbs out of a folder, even when it comes back in. */
  follow(folder: string, path: string): void {
    const climb = normalize(path)
      .split(sep)
      .filter((part) => part === '..');
    this.#reach(join(folder, ...climb));
  }

  sourceAt(place: string): string | undefined {
    return this.#files.get(place)?.source;
  }

  add(source: string, place: string): void {
    const taken = this.#files.get(place);
    if (taken?.source === source) return;
    const file = readPackageFile(source, this.#guard);
    if (taken && !taken.bytes.equals(file.bytes)) {
      throw new MusterError(
        'invalid_file',
        `${source} and ${taken.source} would have the same path in the package.`,
        {
          hint: 'Rename one of them.',
        },
      );
    }
    this.#files.set(place, { ...file, source });
    this.#reach(dirname(place));
  }

  write(place: string, text: string): void {
    this.#files.set(place, { bytes: Buffer.from(text) });
  }

  /** A place's path in the package. Final only when all is added. */
  pathOf(place: string): string {
    return relative(this.#root, place).replaceAll(sep, '/') || '.';
  }

  files(): Map<string, PackedFile> {
    return new Map(Array.from(this.#files, ([place, file]) => [this.pathOf(place), file]));
  }
}
