import type { ApprovalRequest } from '../core/approval.ts';
import { MusterError } from '../core/errors.ts';
import type { Host } from '../core/host.ts';
import type { Message } from '../core/message.ts';
import { agentOf, type Plan } from '../core/plan.ts';
import { DEFAULT_LIMITS } from '../engine/budget.ts';
import type { FinishedRun } from '../engine/run-plan.ts';
import { withFreshAllowance } from '../history/allowance.ts';
import { claimRun, stillRunning } from '../history/journal.ts';
import { readPast } from '../history/past.ts';
import { readEntries, readPlan, runNotFound } from '../history/queries.ts';
import { createQuestionHasher } from '../history/questions.ts';
import { createResumption, type Doubt } from '../history/recall.ts';
import type { Entry, StoredRun } from '../history/records.ts';
import { displayPath, statIfPresent } from '../system/files.ts';
import { usingApp, type App } from './app.ts';
import { admit, executeObserved, type RunOptions } from './run.ts';

export interface ResumeOptions extends Pick<
  RunOptions,
  'signal' | 'onEvent' | 'approve' | 'agree' | 'wrapHost'
> {
  /**
   * Decides on a call that writes or executes, and may already have had its effect. `approve` is never
   * asked about such a call. Without this, the run stops with `needs_approval`.
   */
  inDoubt?: (request: ApprovalRequest) => 'repeat' | 'skip' | Promise<'repeat' | 'skip'>;
}

export interface Recorded {
  run: StoredRun;
  plan: Plan;
  entries: Entry[];
  history: Message[];
}

/** All that the store has of a run that is not under way, and can be started again. */
export async function loadRecorded(app: App, id: string): Promise<Recorded> {
  const run = await app.history.get(id);
  if (!run) throw runNotFound(id);
  if (run.status === 'running') throw stillRunning(id);
  if (run.setup.inCode) {
    throw new MusterError('usage', `The run ${id} was built in code, which the history does not hold.`, {
      hint: 'Run that program again.',
    });
  }
  const history = run.follows ? await app.history.conversation(run.follows) : (run.setup.history ?? []);
  return app.history.use((database) => ({
    run,
    history,
    plan: readPlan(database, id),
    entries: readEntries(database, id),
  }));
}

/** The agent's files as they are now, so that a fault can be mended first. Without them, the stored plan. */
export async function currentPlan(app: App, stored: Plan): Promise<Plan> {
  if (statIfPresent(stored.root)) return app.plan(stored.root);
  const plan = { ...stored, agents: { ...stored.agents } };
  // A panel made on the command line has no file, and its members have.
  for (const id of Object.keys(stored.agents)) {
    if (plan.agents[id] === stored.agents[id] && statIfPresent(id))
      Object.assign(plan.agents, (await app.plan(id)).agents);
  }
  return plan;
}

function doubtFor(id: string, plan: Plan, { inDoubt }: ResumeOptions): Doubt {
  return async (span, { agent, tool, args }) => {
    if (inDoubt) return inDoubt({ span, agent: agentOf(plan, agent).name, tool, args });
    throw new MusterError(
      'needs_approval',
      `${tool} was started earlier in this run, and may have had its effect.`,
      {
        hint:
          `See its arguments with \`muster runs show ${id}\`, and check whether it did.\n` +
          `If not: \`muster runs resume ${id} --redo\`. If so: \`muster runs resume ${id} --skip\`.`,
      },
    );
  };
}

/** `keeper` has the store, and `app` works in the run's own folder. */
async function resumeIn(
  keeper: App,
  app: App,
  record: Recorded,
  options: ResumeOptions,
): Promise<FinishedRun> {
  const { run, entries, history } = record;
  const { run_id: id, setup } = run;
  const past = readPast(entries, 'resume');
  const current = await admit(app, await currentPlan(app, record.plan), { ...options, mcp: setup.mcp });
  const plan = withFreshAllowance(current, entries, past, DEFAULT_LIMITS);
  for (const { path, text } of setup.input.attachments) {
    if (text !== undefined || statIfPresent(path)) continue;
    keeper.workspace.reporter.warn(`${displayPath(keeper.workspace.cwd, path)} was attached, and is gone.`);
  }

  const safe = keeper.history.safe(plan);
  const resumption = createResumption(past, createQuestionHasher(safe), doubtFor(id, plan, options));
  const recording = await keeper.history.use((database) =>
    keeper.history.record(
      database,
      safe,
      claimRun(database, safe, id, entries.length),
      entries.length,
      history,
    ),
  );
  const observers = [recording, await keeper.history.trace(id, setup.input, plan)] as const;
  const wrapHost = (host: Host): Host => resumption.wrap(options.wrapHost?.(host) ?? host);
  return executeObserved(
    app,
    plan,
    setup.input,
    { ...options, id, history, wrapHost },
    observers,
    resumption.isOld,
  );
}

export async function resumeRun(app: App, id: string, options: ResumeOptions): Promise<FinishedRun> {
  const record = await loadRecorded(app, id);
  const { result, setup } = record.run;
  if (result?.status === 'completed') return { ...result, messages: await app.history.conversation(id) };

  const { cwd, project } = setup;
  const model = app.options.model ?? setup.model;
  const isAsItWas = cwd === app.workspace.cwd && model === app.options.model;
  const allowPrivateNetwork = app.options.allowPrivateNetwork ?? setup.allowPrivateNetwork;
  if (isAsItWas && allowPrivateNetwork === app.options.allowPrivateNetwork)
    return resumeIn(app, app, record, options);
  if (!statIfPresent(cwd)) {
    throw new MusterError('invalid_input', `The run ${id} was started in ${cwd}, which is gone.`, {
      hint: 'Its tools work in that folder, so put it back first.',
    });
  }
  return usingApp({ ...app.workspace, cwd, project }, { ...app.options, model, allowPrivateNetwork }, (own) =>
    resumeIn(app, own, record, options),
  );
}
