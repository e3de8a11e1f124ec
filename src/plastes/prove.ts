import { agentToYaml } from '../config/write.ts';
import type { AgentConfig, ModelAgentConfig } from '../core/agent-config.ts';
import { toMusterError } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { writeFileAtomic } from '../system/files.ts';
import type { PlastesContext, TriedCase } from './context.ts';
import type { Ask } from './model/ask.ts';
import { leaveToModel, reword, type Failure } from './model/repair.ts';
import { assertValid } from './write.ts';

interface Proof {
  main: AgentConfig;
  tests: TriedCase[];
}

type Repair = (agent: ModelAgentConfig, failures: Failure[]) => ModelAgentConfig | Promise<ModelAgentConfig>;

function passed({ tests }: Proof): number {
  return tests.filter(({ status }) => status === 'passed').length;
}

function failuresOf({ main, tests }: Proof): Failure[] {
  return (main.tests ?? []).flatMap((test, index) =>
    tests[index]?.status === 'failed' ? { test, problems: tests[index].problems } : [],
  );
}

/**
 * Tries the written agent, and repairs it while cases fail, if there is a model to `ask`. The cases never change,
 * and the file ends as the version that passed the most of them.
 */
export async function prove(
  context: PlastesContext,
  ask: Ask | undefined,
  file: string,
  main: AgentConfig,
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

  const repairs: Repair[] = ask ? [(agent, failures) => reword(ask, agent, failures), leaveToModel] : [];
  try {
    for (const repair of repairs) {
      const failures = failuresOf(latest);
      if (failures.length === 0 || !('instruction' in latest.main)) break;
      const repaired = await repair(latest.main, failures);
      if (agentToYaml(repaired) === agentToYaml(latest.main)) continue;
      reporter.note(`  Trying a repair for ${plural(failures.length, 'failed case')}`);
      await save(repaired);
      latest = { main: repaired, tests: await context.tryCases(file) };
      if (passed(latest) > passed(best)) best = latest;
    }
  } catch (thrown) {
    context.signal.throwIfAborted();
    reporter.warn(`The repair stopped: ${toMusterError(thrown).message}`);
  } finally {
    if (written !== best.main) await save(best.main);
  }
  return best;
}
