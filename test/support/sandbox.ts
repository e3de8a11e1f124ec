import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { openWorkspace } from '../../src/system/workspace.ts';
import { startCli, type CliOptions } from './cli.ts';
import { startScriptedModel, type Script } from './scripted-model.ts';

export type Sandbox = ReturnType<typeof sandbox>;

/** A project folder and a `MUSTER_HOME` of its own, both removed when the test ends. */
export function sandbox(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-')));
  const dir = join(root, 'project');
  const home = join(root, 'home');
  mkdirSync(dir);
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

  const env: Record<string, string | undefined> = { MUSTER_HOME: home, NO_COLOR: '1' };
  const path = (name: string) => resolve(dir, name);
  const write = (more: typeof files) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
    }
  };
  write(files);

  return {
    dir,
    home,
    env,
    path,
    write,
    read: (name: string) => readFileSync(path(name), 'utf8'),
    workspace: () => openWorkspace({ cwd: dir, env: { ...process.env, ...env } }),

    muster(args: string[], options: CliOptions = {}) {
      const run = startCli(args, { cwd: dir, ...options, env: { ...env, ...options.env } });
      onTestFinished(() => void run.child.kill('SIGKILL'));
      return run;
    },

    /** Makes a scripted model the default. The test fails on an unexpected call and on an unused step. */
    async model(script: Script) {
      const model = await startScriptedModel(script);
      Object.assign(env, model.env);
      onTestFinished(async () => {
        await model.close();
        model.verify();
      });
      return model;
    },
  };
}
