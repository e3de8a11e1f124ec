// To keep a sample of this release: MUSTER_TEST_KEEP_SAMPLE=1 npm test -- write-sample
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { packageRoot, packageVersion } from '../../src/system/package.ts';
import { FORMATS, versionIn, NOT_YET_RELEASED } from './formats.ts';
import { filesUnder, RELEASES, rootOf, SAMPLES } from './samples.ts';
import { writeSample } from './write-sample.ts';

const versionsOf = (files: Map<string, Buffer>) =>
  Object.fromEntries(Array.from(files, ([name, bytes]) => [name, versionIn(bytes)]));

test('what Muster stores has a version, and the latest sample has the same files in the same versions', async () => {
  const box = await writeSample();
  const files = filesUnder(rootOf(box));
  const versions = versionsOf(files);
  expect(FORMATS.filter(({ file }) => !(versions[file] >= 1))).toEqual([]);

  const local = [basename(rootOf(box)), packageRoot(), box.env.OPENAI_BASE_URL!];
  const leaks = [...files].filter(([name, bytes]) =>
    local.some((text) => (name.endsWith('.tgz') ? gunzipSync(bytes) : bytes).includes(text)),
  );
  expect(leaks.map(([name]) => name)).toEqual([]);

  let latest = join(SAMPLES, RELEASES.at(-1) ?? '');
  if (process.env.MUSTER_TEST_KEEP_SAMPLE) {
    latest = join(SAMPLES, packageVersion());
    expect(existsSync(latest), 'A sample is never written again. Raise the version first.').toBe(false);
    box.write(Object.fromEntries(Array.from(files, ([name, bytes]) => [join(latest, name), bytes])));
  }
  expect(versions, 'Keep a new sample: see docs/compatibility.md.').toEqual({
    ...versionsOf(filesUnder(latest)),
    ...NOT_YET_RELEASED,
  });
}, 120_000);
