import { appendFileSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { sandbox } from '../../../../test/support/sandbox.ts';
import { EMBEDDING_LENGTH } from '../known-models.ts';
import { openVectorCache } from './vector-cache.ts';

const vector = (value: number) => new Float32Array(EMBEDDING_LENGTH).fill(value);

it('keeps what two writers add, and none of their text', async () => {
  const file = sandbox().path('new/vectors.bin');
  const [one, other] = [await openVectorCache(file), await openVectorCache(file)];
  one.set('a private phrase', vector(1));
  for (let index = 0; index < 600; index++) other.set(`tool ${index}`, vector(index));
  await Promise.all([one.save(), other.save()]);

  const later = await openVectorCache(file);
  expect(later.get('a private phrase')).toEqual(vector(1));
  expect(later.get('tool 599')).toEqual(vector(599));
  expect(later.get('unknown')).toBeUndefined();
  expect(readFileSync(file).includes('private')).toBe(false);
});

it('starts again after a write that was cut', async () => {
  const file = sandbox().path('vectors.bin');
  appendFileSync(file, 'half a record');
  const cache = await openVectorCache(file);
  cache.set('a', vector(2));
  await cache.save();
  expect((await openVectorCache(file)).get('a')).toEqual(vector(2));
});

it('works where it cannot write', async () => {
  const cache = await openVectorCache(sandbox({ file: '' }).path('file/vectors.bin'));
  cache.set('a', vector(3));
  await cache.save();
  expect(cache.get('a')).toEqual(vector(3));
});
