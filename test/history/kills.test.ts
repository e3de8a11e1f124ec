import { expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { KILLED_PROJECT, startKillRange } from './killing.ts';

test('a run that is killed in a tool, a sub-agent or a panel resumes to the same output, and repeats no finished call', async () => {
  const box = sandbox(KILLED_PROJECT);
  const range = await startKillRange({ cwd: box.dir, env: box.env });
  onTestFinished(async () => {
    await range.close();
  });
  expect([range.total, range.expected]).toEqual([
    19,
    expect.stringMatching(/completed.*did helper note.*m3/),
  ]);

  for (const moment of [0.06, 0.3, 0.75]) {
    expect(await range.killAndResume(moment)).toMatchObject({
      isSame: true,
      finishedRepeated: [],
      effectsRepeatedUnasked: [],
    });
  }
}, 60_000);
