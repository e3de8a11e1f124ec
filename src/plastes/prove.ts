import { agentToYaml } from '../config/write.ts';
import type { AgentConfig } from '../core/agent-config.ts';
import { toMusterError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import { plural } from '../core/text.ts';
import { writeFileAtomic } from '../system/files.ts';
import type { Brief, PlastesContext, TriedCase } from './context.ts';
import type { Design } from './design.ts';
import { assertValid } from './write.ts';

const MAX_REPAIRS = 2;

interface Proof {
  main: AgentConfig;
  tests: TriedCase[];
}

function count(tests: TriedCase[], status: TriedCase['status']): number {
  return tests.filter((tried) => tried.status === status).length;
}

/**
 * Tries the written agent, and has a capable model repair it while cases fail. The cases never change,
 * and the file ends as the version that passed the most of them.
 */
export async function prove(
  context: PlastesContext,
  model: Model,
  file: string,
  { main, tools }: Design,
  brief: Brief,
): Promise<Proof> {
  const { reporter } = context.workspace;
  let best: Proof = { main, tests: await context.tryCases(file) };
  let latest = best;
  let written = main;

  async function save(config: AgentConfig): Promise<void> {
    const text = agentToYaml(config);
    await assertValid({ [file]: text });
    await writeFileAtomic(file, text);
    written = config;
  }

  try {
    for (let round = 1; round <= MAX_REPAIRS && model.traits.decides; round++) {
      const failed = latest.tests.filter(({ status }) => status === 'failed');
      if (failed.length === 0 || !('instruction' in latest.main)) break;
      reporter.note(
        `  Repairing for ${plural(failed.length, 'failed case')}, round ${round} of ${MAX_REPAIRS}`,
      );
      const { repair } = await import('./model/repair.ts');
      const repaired = await repair(context, model, { agent: latest.main, tools, brief, failed });
      await save(repaired);
      latest = { main: repaired, tests: await context.tryCases(file) };
      if (count(latest.tests, 'passed') > count(best.tests, 'passed')) best = latest;
    }
  } catch (thrown) {
    context.signal.throwIfAborted();
    reporter.warn(`The repair stopped: ${toMusterError(thrown).message}`);
  } finally {
    if (written !== best.main) await save(best.main);
  }
  return best;
}
