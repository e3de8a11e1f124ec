import { storedDecisions } from './decisions.ts';
import { planIdentity } from '../../identity/plans.ts';
import { withOldHashes } from '../../identity/release-0-1.ts';
import type { SafePlan } from '../../history/safe-plan.ts';
import type { LocalParts } from './parts.ts';
import { admit } from '../admit.ts';
import type { ResumeOptions } from '../runner.ts';
import type { FinishedRun, Span } from '../../core/events.ts';
import type { Entry } from '../../replay/entries.ts';
import { MusterError } from '../../core/errors.ts';
import type { Host } from '../../core/host.ts';
import type { Message } from '../../core/message.ts';
import { agentOf, type Plan } from '../../core/plan.ts';
import { DEFAULT_LIMITS } from '../../engine/budget.ts';
import { withFreshAllowance } from '../../replay/allowance.ts';
import { claimRun, stillRunning } from '../../history/journal.ts';
import { readPast, type Past } from '../../replay/past.ts';
import { readEntries, readPlan, runNotFound } from '../../history/queries.ts';
import { createIdentify, type Identify } from '../../identity/calls.ts';
import { createResumption, type Doubt } from '../../replay/recall.ts';
import { isUnderWay, type StoredRun } from '../../history/records.ts';
import { displayPath, statIfPresent } from '../../system/files.ts';
import { executeObserved } from './execute.ts';

export interface Recorded {
  run: StoredRun;
  plan: Plan;
  entries: Entry[];
  history: Message[];
}

/** All that the store has of a run that is not under way, and can be started again. */
export async function loadRecorded(parts: LocalParts, id: string): Promise<Recorded> {
  const run = await parts.history.get(id);
  if (!run) throw runNotFound(id);
  if (isUnderWay(run)) throw stillRunning(id);
  if (run.setup.inCode) {
    throw new MusterError('usage', `The run ${id} was built in code, which the history does not hold.`, {
      hint: 'Run that program again.',
    });
  }
  const history = run.setup.history ?? (run.follows ? await parts.history.conversation(run.follows) : []);
  return parts.history.use((database) => ({
    run,
    history,
    plan: readPlan(database, id),
    entries: readEntries(database, id),
  }));
}

/** The agent's files as they are now, so that a fault can be mended first. Without them, the stored plan. */
export async function currentPlan(parts: Pick<LocalParts, 'plan'>, stored: Plan): Promise<Plan> {
  if (statIfPresent(stored.root)) return parts.plan(stored.root);
  const plan = { ...stored, agents: { ...stored.agents } };
  // A panel made on the command line has no file, and its members have.
  for (const id of Object.keys(stored.agents)) {
    if (plan.agents[id] === stored.agents[id] && statIfPresent(id))
      Object.assign(plan.agents, (await parts.plan(id)).agents);
  }
  return plan;
}

export function identifyIn({ answers }: Past, safe: SafePlan, isUnchanged: boolean): Identify {
  const storedAt = (span: Span): string | undefined => answers.get(`callModel ${span}`)?.question;
  return withOldHashes(createIdentify(safe.stringify), storedAt, safe, isUnchanged);
}

function doubtFor(id: string, plan: Plan, { inDoubt }: ResumeOptions): Doubt {
  return async (span, { agent, tool, args }) => {
    if (inDoubt) return inDoubt({ span, agent: agentOf(plan, agent).name, tool, args });
    throw new MusterError(
      'needs_approval',
      `${tool} was started earlier in this run, and may have had its effect.`,
      {
        remedy: { action: 'settle_call', run_id: id },
      },
    );
  };
}

/** `keeper` has the store, and `parts` works in the run's own folder. */
async function resumeIn(
  keeper: LocalParts,
  parts: LocalParts,
  record: Recorded,
  options: ResumeOptions,
): Promise<FinishedRun> {
  const { run, entries, history } = record;
  const { run_id: id, setup } = run;
  const past = readPast(entries, 'resume');
  const current = await admit(parts.workspace, await currentPlan(parts, record.plan), {
    ...options,
    mcp: setup.mcp,
  });
  const plan = withFreshAllowance(current, entries, past, DEFAULT_LIMITS);
  for (const { path, text } of setup.input.attachments) {
    if (text !== undefined || statIfPresent(path)) continue;
    keeper.workspace.reporter.warn(`${displayPath(keeper.workspace.cwd, path)} was attached, and is gone.`);
  }

  const safe = keeper.history.safe(plan);
  // An earlier attempt may have run other agents than the stored ones, and left its answers.
  const isUnchanged =
    !entries.some((entry) => 'resumed' in entry) &&
    planIdentity(JSON.parse(keeper.history.safe(current).json) as Plan, parts.workspace) ===
      planIdentity(record.plan, parts.workspace);
  const decisions = storedDecisions(keeper.history, id, safe.stringify);
  const doubt = decisions.before(doubtFor(id, plan, options));
  const resumption = createResumption(past, identifyIn(past, safe, isUnchanged), doubt);
  const recording = await keeper.history.use((database) =>
    keeper.history.record(database, plan, {
      id,
      number: claimRun(database, safe, id, entries.length),
      length: entries.length,
      history,
      setup,
    }),
  );
  const observers = [recording, await keeper.history.trace(id, setup.input, plan)] as const;
  const wrapHost = (host: Host): Host => resumption.wrap(decisions.wrap(options.wrapHost?.(host) ?? host));
  const allow = [...(setup.allow ?? []), ...(options.allow ?? [])];
  return executeObserved(
    parts,
    plan,
    setup.input,
    { ...options, id, allow, history, outputSchema: setup.outputSchema, wrapHost },
    observers,
    resumption.isOld,
  );
}

export async function resumeRun(parts: LocalParts, id: string, options: ResumeOptions): Promise<FinishedRun> {
  const record = await loadRecorded(parts, id);
  const { result, setup } = record.run;
  if (result?.status === 'completed') return { ...result, messages: await parts.history.conversation(id) };

  const lacking =
    setup.codeTools?.filter((name) => !parts.options.codeTools?.some((tool) => tool.name === name)) ?? [];
  if (lacking.length > 0) {
    throw new MusterError(
      'usage',
      `The run ${id} has tools that are functions of a program: ${lacking.join(', ')}.`,
      {
        hint: 'Carry it on from that program, with resumeAgent and the same tools.',
      },
    );
  }
  const { cwd, project } = setup;
  const model = parts.options.model ?? setup.model;
  const isAsItWas = cwd === parts.workspace.cwd && model === parts.options.model;
  const allowPrivateNetwork = parts.options.allowPrivateNetwork ?? setup.allowPrivateNetwork;
  if (isAsItWas && allowPrivateNetwork === parts.options.allowPrivateNetwork)
    return resumeIn(parts, parts, record, options);
  if (!statIfPresent(cwd)) {
    throw new MusterError('invalid_input', `The run ${id} was started in ${cwd}, which is gone.`, {
      hint: 'Its tools work in that folder, so put it back first.',
    });
  }
  return parts.usingOthers(
    { ...parts.workspace, cwd, project },
    { ...parts.options, model, allowPrivateNetwork },
    (own) => resumeIn(parts, own, record, options),
  );
}
