import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Header, type HeaderData } from 'tar';
import { expect, test } from 'vitest';
import { MAX_ARCHIVE_BYTES, readArchive, writeArchive } from './archive.ts';

function archiveOf(entry: HeaderData): Buffer {
  const tar = Buffer.alloc(2048);
  new Header({ type: 'File', size: 0, mode: 0o644, ...entry }).encode(tar);
  return gzipSync(tar);
}

test('files come back as they went in, with long and foreign names too', () => {
  const part = fc.constantFrom('a', 'b c', 'données', '語', 'x'.repeat(120));
  const path = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join('/'));
  const file = fc.tuple(fc.uint8Array({ maxLength: 1100, size: 'max' }), fc.boolean());
  fc.assert(
    fc.property(fc.array(fc.tuple(path, file), { maxLength: 4 }), (entries) => {
      const files = new Map(
        entries.map(([name, [bytes, executable]]) => [name, { bytes: Buffer.from(bytes), executable }]),
      );
      expect(readArchive(writeArchive(files), 'It')).toEqual(files);
    }),
    { seed: 4, numRuns: 50 },
  );
});

test.each<HeaderData>([
  { path: '../up' },
  { path: 'a/../../up' },
  { path: '/root' },
  { path: 'C:/drive' },
  { path: '..\\up' },
  { path: 'link', type: 'SymbolicLink', linkpath: '..' },
  { path: 'link', type: 'Link', linkpath: 'a' },
  { path: 'cut-short', size: 100_000 },
])('%j is refused', (entry) => {
  expect(() => readArchive(archiveOf(entry), 'It')).toThrow('damaged or unsafe');
});

test('an archive that unpacks past the limit is refused', () => {
  const megabyte = gzipSync(Buffer.alloc(2 ** 20));
  const bomb = Buffer.concat(Array(Math.ceil(MAX_ARCHIVE_BYTES / 2 ** 20) + 1).fill(megabyte));
  for (const archive of [
    bomb,
    archiveOf({ path: 'huge', size: 2 ** 31 }),
    gzipSync(archiveOf({ path: 'huge', size: 2 ** 31 })),
  ]) {
    expect(() => readArchive(archive, 'It')).toThrow('over the limit');
  }
});
