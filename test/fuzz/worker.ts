// Answers each input with what went wrong, or with nothing.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { MusterError } from '../../src/core/errors.ts';
import { openWorkspace } from '../../src/system/workspace.ts';
import { TARGETS } from './targets.ts';

const sharedKeys = () =>
  [Object, Object.prototype, Array.prototype, Function.prototype].flatMap(Reflect.ownKeys).length;
const KEYS_AT_START = sharedKeys();

async function faultOf(name: string, text: string): Promise<string | undefined> {
  const cwd = join(workerData, name);
  mkdirSync(cwd, { recursive: true });
  const workspace = openWorkspace({ cwd, env: { MUSTER_HOME: join(workerData, 'home') } });
  try {
    await TARGETS[name].parse(text, {
      workspace,
      signal: new AbortController().signal,
      attachments: [],
      ownFiles: {},
    });
  } catch (error) {
    if (!(error instanceof MusterError) || error.code === 'internal') return inspect(error).slice(0, 3000);
  }
  return sharedKeys() === KEYS_AT_START ? undefined : 'It polluted a prototype.';
}

parentPort!.on('message', async ([name, text]) => parentPort!.postMessage(await faultOf(name, text)));
