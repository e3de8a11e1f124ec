// What a later release stored is refused by name, and left as it is.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeArchive } from '../../src/resolver/packages/archive.ts';
import { PREVIOUS, RECORD } from '../../src/resolver/installs/installed.ts';
import { tryReadArchive } from '../../src/resolver/installs/working-copy.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { FORMATS, withVersion } from './formats.ts';
import { filesUnder, openSample, RELEASES, rootOf } from './samples.ts';

const NEWER = 99;
const SAYS_WHY = new RegExp(`format ${NEWER}|newer Muster`);
const SAYS_WHAT_TO_DO = /(Upgrade|Update) (Muster|the muster-agents package)/;

async function sampleWithNewer(file: string) {
  const box = openSample(RELEASES.at(-1)!);
  await box.model(() => 'Hello.');
  box.write({ [join(rootOf(box), file)]: withVersion(filesUnder(rootOf(box)).get(file)!, NEWER) });
  return box;
}

/** Runs a command that must explain itself and change nothing. */
async function refusal(box: Sandbox, command: string) {
  const contents = () =>
    Array.from(filesUnder(rootOf(box)), ([name, bytes]) => [name, bytes.toString('base64')]);
  const before = contents();
  const { code, stdout, stderr } = await box.muster(command.split(' '));
  expect(stdout + stderr, command).toMatch(SAYS_WHY);
  expect(stdout + stderr, command).toMatch(SAYS_WHAT_TO_DO);
  expect(contents(), command).toEqual(before);
  return code;
}

test.each(FORMATS)('a newer $name is refused', async ({ file, commands }) => {
  const box = await sampleWithNewer(file);
  for (const command of commands) expect(await refusal(box, command), command).not.toBe(0);
});

test('with a newer history, a run goes on unrecorded', async () => {
  expect(await refusal(await sampleWithNewer('home/history/runs.db'), 'run clerk Hello')).toBe(0);
});

test("a newer release's interrupted install is left for that release to finish", async () => {
  const box = openSample(RELEASES.at(-1)!);
  box.write({ [join(box.home, 'staging', 'lockfile.json')]: JSON.stringify({ format: NEWER }) });
  expect(await refusal(box, 'uninstall shop-agent')).not.toBe(0);
});

test('a rollback to the state that a newer release left is refused', async () => {
  const box = openSample(RELEASES.at(-1)!);
  const file = join(box.home, 'agents', 'shop-agent', PREVIOUS);
  const state = tryReadArchive(readFileSync(file))!;
  state.set(RECORD, { bytes: Buffer.from(withVersion(state.get(RECORD)!.bytes, NEWER)) });
  box.write({ [file]: writeArchive(state) });
  expect(await refusal(box, 'rollback shop-agent')).not.toBe(0);
});
