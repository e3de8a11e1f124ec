import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import type { Sandbox } from '../support/sandbox.ts';

export const AGENT = 'name: a\ninstruction: Help.\ntools: [look, pay]\n';

/** `look` reads. `pay` has an effect, which it leaves in paid.txt, and then hangs while a file `hang` exists. */
export const PROJECT = {
  'a.yaml': AGENT,
  'tool_library.yaml': `tools:
  look: { description: Looks., module: ./look.mjs, read_only: true }
  pay: { description: Pays., module: ./pay.mjs }
`,
  'look.mjs': `import { appendFileSync } from 'node:fs';
export default ({ at }) => (appendFileSync(new URL('looked.txt', import.meta.url), 'x'), 'saw ' + at);`,
  'pay.mjs': `import { appendFileSync, existsSync } from 'node:fs';
export default async (args) => {
  appendFileSync(new URL('paid.txt', import.meta.url), JSON.stringify(args) + '\\n');
  if (existsSync(new URL('hang', import.meta.url))) await new Promise((resolve) => setTimeout(resolve, 20000));
  return 'paid';
};`,
};

export const say = (text: string) => ({ text, attachments: [] });

export function appIn(box: Sandbox) {
  const warnings: string[] = [];
  const reporter = { note() {}, progress() {}, warn: (message: string) => void warnings.push(message) };
  const app = openApp({ ...box.workspace(), reporter });
  onTestFinished(() => app.close());
  return Object.assign(app, { warnings });
}

/** Every byte of the store, with its write-ahead log. */
export function storeBytes(box: Sandbox) {
  const folder = join(box.home, 'history');
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join('');
}
