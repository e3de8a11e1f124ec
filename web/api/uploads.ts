import type { Upload } from '../../src/server/api-types.ts';
import { formatMebibytes } from '../state/format.ts';
import { failure } from './client.ts';

const BASE64_GROWTH = 4 / 3;

export interface Picked {
  /** With the folders that it was in. */
  name: string;
  file: File;
}

/** What a folder holds under a name with a leading dot, such as `.git` or `.env`, is not meant to be sent. */
function isVisible(path: string): boolean {
  return !path.includes('/.');
}

export function pickedFrom(files: FileList | null): Picked[] {
  return Array.from(files ?? [], (file) => ({ name: file.webkitRelativePath || file.name, file })).filter(
    ({ name }) => isVisible(name),
  );
}

async function filesUnder(entry: FileSystemEntry): Promise<Picked[]> {
  const name = entry.fullPath.slice(1);
  if (!isVisible(name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name, file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) return found;
    for (const child of some) found.push(...(await filesUnder(child)));
  }
}

export async function droppedIn({ items, files }: DataTransfer): Promise<Picked[]> {
  const entries = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length > 0 ? (await Promise.all(entries.map(filesUnder))).flat() : pickedFrom(files);
}

function encode({ name, file }: Picked): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const [, content = ''] = (reader.result as string).split(';base64,');
      resolve({ name, content, encoding: 'base64' });
    };
    reader.onerror = () => reject(failure({ message: `${name} cannot be read.`, hint: 'Add it again.' }));
    reader.readAsDataURL(file);
  });
}

/** Too much is refused before any of it is read. */
export async function toUploads(picked: Picked[], bodyBytes: number): Promise<Upload[]> {
  const size = picked.reduce((sum, { file }) => sum + file.size, 0);
  const most = bodyBytes / BASE64_GROWTH;
  if (size <= most) return Promise.all(picked.map(encode));
  throw failure({
    message: `The files come to ${formatMebibytes(size)}, and this server takes ${formatMebibytes(most)}.`,
    hint: 'Remove some.',
  });
}

/** The file's own name, or that of the folder that it came in. */
export function topOf({ name }: Picked): string {
  return name.replace(/\/.*/s, '');
}
