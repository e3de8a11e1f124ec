// Runs that are under way when the workers are updated are replayed by the new engine. A change that
// fails here would strand them: keep the old order of calls behind Temporal's `patched()`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';
import { mapPayloads, WORKER_HOME } from './support.ts';
import { SERVER } from './workers.ts';

const FOLDER = join(packageRoot(), 'test', 'fixtures', 'temporal');

describe.runIf(SERVER)('saved histories', () => {
  test('replay, and one whose run would now go another way does not', { timeout: 180_000 }, async () => {
    const { DefaultLogger, Runtime, Worker } = await import('@temporalio/worker');
    const { workflowBundle } = await import('../../src/hosts/temporal/worker/bundle.ts');
    Runtime.install({
      logger: new DefaultLogger('ERROR', () => {}),
      telemetryOptions: { logging: { forward: {} } },
    });
    const saved = Object.fromEntries(
      readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), 'utf8')]),
    );
    saved.changed = mapPayloads(saved['delegation.json'], (text) =>
      text.replace('"deny":[]', '"deny":["*"]'),
    );

    const histories = Object.entries(saved).map(([workflowId, text]) => ({
      workflowId,
      history: JSON.parse(text),
    }));
    const options = { workflowBundle: await workflowBundle(WORKER_HOME) };
    const failures: Record<string, string> = {};
    for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
      if (error) failures[workflowId] = error.message;
    }
    expect(histories.length).toBeGreaterThan(4);
    expect(failures).toEqual({ changed: expect.stringMatching(/nondeterminism/i) });
  });
});
