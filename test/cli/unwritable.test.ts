import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const PROJECT = {
  'a.yaml': 'name: a\nversion: 1.0.0\ninstruction: Hi\ntests: [{ input: x }]',
  'in.csv': 'input\nx\n',
  taken: '',
  'folder.md/file': '',
};
const hasProc = existsSync('/proc/self');
const PLACES = ['taken/x.md', 'folder.md', ...(hasProc ? ['/proc/no/x.md'] : [])];

test.each([
  'run review-agent x --report',
  'test a.yaml --junit',
  'test a.yaml --record',
  'batch a.yaml in.csv --out',
])('`%s` refuses a file that it cannot write before it calls a model', async (line) => {
  const box = sandbox(PROJECT);
  await box.model([]);
  for (const place of PLACES) {
    const { code, stderr } = await box.muster([...line.split(' '), place]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`${box.path(place)} cannot be written`)]);
  }
});

test.runIf(hasProc).each([
  ['export a.yaml --to adk --out /proc/no/x', {}],
  ['publish a.yaml --to /proc/no/x', {}],
  ['publish a.yaml --to /proc', {}],
  ['which default-agent', { MUSTER_HOME: '/proc/no/x' }],
])('`%s` ends where no folder can be made', async (line, env) => {
  const { json } = await sandbox(PROJECT).muster([...line.split(' '), '--json'], { env });
  expect(json.error.message).toContain('/proc');
});
