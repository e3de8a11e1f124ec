// One run that went the wrong way, as an example.
import { MusterError } from '../core/errors.ts';
import type { Example } from '../core/examples.ts';
import type { RunInput } from '../core/input.ts';
import type { ModelAgent } from '../core/plan.ts';
import { byNearness } from '../core/suggest.ts';
import { byLiteral } from '../engine/routes/by-literal.ts';
import { rulesOf } from '../engine/routes/choose.ts';
import { createSubAgentFinder } from '../evals/match-labels.ts';
import type { History } from '../history/store.ts';
import type { StoredRun } from '../history/records.ts';
import { fieldValues } from '../parsers/fields.ts';
import type { PlastesParts } from '../plastes/parts.ts';
import { teachRouter, type RouterTaught } from './router.ts';

/** A router that is not the root saw the run's own input only if it was routed to all the way. */
async function inputOf(history: History, run: StoredRun, { name }: ModelAgent): Promise<RunInput> {
  const started = (await history.events(run.run_id)).flatMap(({ event }) =>
    event.type === 'agent_started' ? event : [],
  );
  const own = started.find(({ agent }) => agent === name);
  const way = started.filter(({ span }) => `${own?.span}/`.startsWith(`${span}/`));
  if (own && way.every(({ via }) => via === 'root' || via === 'route')) return run.setup.input;
  throw new MusterError(
    'usage',
    `Run ${run.run_id} is one of ${run.agent}, and ${name} did not route its input.`,
    {
      hint: 'Find the right run with `muster runs list`.',
    },
  );
}

async function correctionOf(
  history: History,
  run: StoredRun,
  agent: ModelAgent,
  to: string,
): Promise<Example> {
  const label = createSubAgentFinder(agent.subAgents)(to);
  if (!label) {
    const nearest = byNearness(
      to,
      agent.subAgents.map(({ name }) => name),
    ).slice(0, 10);
    throw new MusterError('usage', `${agent.name} has no sub-agent ${to}.`, {
      hint:
        nearest.length > 0
          ? `Give --to one of: ${nearest.join(', ')}.`
          : 'Only a router has routes to correct.',
    });
  }
  const input = await inputOf(history, run, agent);
  const valuesOf = (field: string | undefined): string[] => fieldValues(input, field);
  const [text = ''] = valuesOf(undefined);
  if (text.trim() === '')
    throw new MusterError('usage', `Run ${run.run_id} has no text to learn from.`, {
      hint: 'Choose another run.',
    });
  const ruled = byLiteral(rulesOf(agent), { valuesOf });
  if (ruled && ruled.to?.name !== label) {
    throw new MusterError(
      'usage',
      `This message goes to ${ruled.to?.name} because ${ruled.reason}, and a literal rule comes before every example.`,
      {
        place: { file: agent.file },
        hint: 'Nothing was written. Narrow or remove that `when` rule, and teach it again.',
      },
    );
  }
  return { text, label };
}

export async function correctRoute(
  parts: PlastesParts & { history: History },
  run: StoredRun,
  agent: ModelAgent,
  { to, ...options }: { to: string; signal: AbortSignal; dryRun?: boolean },
): Promise<RouterTaught & { to: string }> {
  const example = await correctionOf(parts.history, run, agent, to);
  const lesson = { known: [example], added: [], measuresAll: true };
  return { ...(await teachRouter(parts, agent, lesson, options)), to: example.label };
}
