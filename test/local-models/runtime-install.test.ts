import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { fittingBuild, installRuntime, runtimeFolder } from '../../src/models/local/runtime/install.ts';
import { sandbox } from '../support/sandbox.ts';
import { fakeNpm } from './hub.ts';

function setUp(script?: string) {
  const box = sandbox();
  box.env.HF_HUB_OFFLINE = '';
  fakeNpm(box, script);
  const folder = runtimeFolder(box.workspace());
  const install = (signal = new AbortController().signal) => installRuntime(box.workspace(), signal);
  return { ...box, folder, install, left: () => readdirSync(dirname(folder)) };
}

it('installs one build, once, and runs no script', async () => {
  const box = setUp();
  await Promise.all([box.install(), box.install()]);
  await box.install();
  expect(box.read('npm.log')).toMatch(/^install --omit=optional --ignore-scripts .*\n$/);
  expect(JSON.parse(readFileSync(join(box.folder, 'package.json'), 'utf8')).dependencies).toEqual({
    'node-llama-cpp': '3.21.1',
    [`@node-llama-cpp/${fittingBuild({})}`]: '3.21.1',
  });
  expect(box.left()).toEqual([basename(box.folder)]);
});

it("fails with npm's own cause, without secrets or debris", async () => {
  const box = setUp(`console.error('npm error ENOSPC', process.env.NPM_TOKEN); process.exit(1);`);
  box.env.NPM_TOKEN = 'very-secret-token';
  await expect(box.install()).rejects.toThrow(/node-llama-cpp 3.21.1: ENOSPC \[redacted\]$/);
  expect(box.left()).toEqual([]);
});

it('says so when there is no npm', async () => {
  const box = setUp();
  box.env.PATH = box.path('nowhere');
  await expect(box.install()).rejects.toThrow(/npm is not on the PATH/);
});

it('stops npm when cancelled', async () => {
  const box = setUp('setInterval(() => {}, 1000);');
  const cancel = new AbortController();
  const installing = box.install(cancel.signal);
  await vi.waitFor(() => box.read('npm.log'), 30_000);
  cancel.abort(new Error('stop'));
  await expect(installing).rejects.toThrow('stop');
  expect(box.left()).toEqual([]);
});

it('installs nothing when offline', async () => {
  const box = setUp();
  box.env.HF_HUB_OFFLINE = '1';
  await expect(box.install()).rejects.toThrow(/HF_HUB_OFFLINE is set/);
  expect(existsSync(box.path('npm.log'))).toBe(false);
});

it('refuses a GPU that it has no build for', () => {
  expect(() => fittingBuild({ MUSTER_GPU: 'abacus' })).toThrow(/no build for .* abacus/);
});
