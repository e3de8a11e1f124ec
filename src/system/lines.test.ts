import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from './lines.ts';

async function linesOf(bytes: Uint8Array, chunkSize = 65_536) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkSize) chunks.push(bytes.subarray(at, at + chunkSize));
  const all: string[] = [];
  for await (const { first, lines } of readLines({ name: 'app.log', bytes: chunks })) {
    expect(first).toBe(all.length + 1);
    all.push(...lines);
  }
  return all;
}

const SAVERS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\uFEFF${text}`),
  (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  (text: string) => gzipSync(text),
];

test('gives the same lines however the text is saved and cut into chunks', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', ' ', 'é', '語', '🙂'), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(line),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.constantFrom(...SAVERS),
      fc.integer({ min: 1, max: 9 }),
      async (tail, end, save, chunkSize) => {
        const lines = ['x'.repeat(4100), ...tail];
        expect(await linesOf(save(lines.join(end)), chunkSize)).toEqual(lines);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test('reads a Windows-1252 line beside a UTF-8 one, and a stray zero byte', async () => {
  const bytes = Buffer.concat([Buffer.from('caf\xE9 \x80\n', 'latin1'), Buffer.from('café\0\n')]);
  expect(await linesOf(bytes)).toEqual(['café €', 'café\0']);
});

test('refuses what is not text, a cut gzip file and an endless line', async () => {
  await expect(linesOf(Buffer.from('PK\x03\x04\x14\0\0\0'))).rejects.toThrow('app.log is not text');
  await expect(linesOf(gzipSync('a\n'.repeat(99)).subarray(0, 18))).rejects.toThrow('cut short');
  await expect(linesOf(Buffer.alloc(17 * 1024 ** 2, 'x'))).rejects.toThrow(
    'Line 1 of app.log is over 16 MiB',
  );
});
