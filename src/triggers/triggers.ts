// source → arrivals → dispatcher → run → outbox → courier → target. Each arrow is stored, so a kill loses nothing.
import { setMaxListeners } from 'node:events';
import { messageOf } from '../core/errors.ts';
import { secretsIn } from '../core/secrets/names.ts';
import { createRedactor, redactedJson } from '../core/secrets/redactor.ts';
import { addArrival, dueArrivals, readCursor, writeCursor } from '../history/arrivals.ts';
import { countFailing, reopenOutbox } from '../history/outbox.ts';
import type { ServedTriggers } from '../server/app.ts';
import type { ServerParts } from '../server/backend/parts.ts';
import type { Runs } from '../server/runs/runs.ts';
import { shortSha256 } from '../system/digest.ts';
import { deliverTo } from './delivery/courier.ts';
import { Dispatcher } from './dispatcher.ts';
import { Pace } from './pace.ts';
import { triggerRoutes, type RunningTrigger } from './routes.ts';
import type { Intake, Trigger, TriggerFile } from './trigger.ts';

export interface Triggers extends ServedTriggers {
  /** A line for each. */
  describe(serverUrl: string): string[];
  start(serverUrl: string): void;
  stop(): Promise<void>;
}

type Parts = Pick<ServerParts, 'workspace' | 'history' | 'plan'> & { runs: Runs };

/** A mail keeps its run when the trigger file moves. Senders' keys and times are not unique beyond one file. */
function runIdOf({ file, name, source }: Trigger, key: string): string {
  const scope = source.kind === 'imap' ? `${source.user} ${source.mailbox}` : file;
  return `${name.slice(0, 24)}-${shortSha256(JSON.stringify([name, scope, key]))}`;
}

function describeSource({ name, source }: Trigger, serverUrl: string): string {
  if (source.kind === 'imap') return `mail in ${source.mailbox} at ${source.host}`;
  return source.kind === 'webhook'
    ? `POST ${serverUrl}/triggers/${name}`
    : `"${source.cron}" in ${source.timezone}`;
}

function assemble(
  trigger: Trigger,
  parts: Parts,
  secrets: string[],
  stopping: AbortSignal,
): RunningTrigger & { run(pageUrl: string): Promise<unknown> } {
  const { name, agent, source, targets } = trigger;
  const { history, runs } = parts;
  const { env, reporter } = parts.workspace;
  const redact = createRedactor([...secretsIn(env), ...secrets], 'likely');
  const problems = new Map<string, string>();
  const reportFor =
    (part: string) =>
    (problem?: string): void => {
      if (problem === undefined) {
        if (problems.delete(part) && problems.size === 0) reporter.note(`${name}: working again.`);
      } else if (problems.get(part) !== redact(problem)) {
        problems.set(part, redact(problem));
        reporter.warn(`${name}: ${redact(problem)}`);
      }
    };
  const couriers = targets.map((target) => ({ target, pace: new Pace(stopping) }));
  const onReported = (): void => couriers.forEach(({ pace }) => pace.nudge());
  const dispatcher = new Dispatcher(trigger, {
    history,
    runs,
    stopping,
    report: reportFor('runs'),
    onReported,
  });

  const intake: Intake = {
    async take({ key, input, files = [], origin }) {
      const runId = runIdOf(trigger, key);
      // Base64 could hold the shape of a key by chance, and a binary file must stay as it is.
      const safeFiles = files.map((file) =>
        file.encoding === 'base64' ? file : { ...file, content: redact(file.content) },
      );
      const request = JSON.stringify({ agent, input: redact(input), files: safeFiles });
      const isNew = await history.use((database) =>
        addArrival(database, trigger, { runId, request, origin: redactedJson(origin, redact) }),
      );
      dispatcher.pace.nudge();
      return { runId, isNew };
    },
    readCursor: () => history.use((database) => readCursor(database, trigger)),
    writeCursor: (cursor) => history.use((database) => writeCursor(database, trigger, cursor)),
    report: reportFor('source'),
    note: (message) => reporter.note(`${name}: ${message}`),
    stopping,
  };

  async function listen(): Promise<void> {
    if (source.kind === 'imap') {
      const { watchMailbox } = await import('./sources/mailbox.ts');
      return watchMailbox(source, intake, () => parts.plan(trigger.reference));
    }
    if (source.kind === 'webhook') return;
    const isBusy = async (): Promise<boolean> =>
      (await history.use((database) => dueArrivals(database, trigger, 1))).length > 0;
    return (await import('./sources/schedule.ts')).keepSchedule(source, intake, isBusy);
  }

  return {
    trigger,
    intake,
    state: () => ({ name, agent, kind: source.kind, problems: [...problems.values()] }),
    run: (pageUrl) =>
      Promise.all([
        listen().catch((error: unknown) => intake.report(messageOf(error))),
        dispatcher.run(),
        ...couriers.map(({ target, pace }) =>
          deliverTo(target, trigger, { history, env, redact, pace, pageUrl, report: reportFor(target.id) }),
        ),
      ]),
  };
}

export function openTriggers({ path, triggers, secrets, publicUrl }: TriggerFile, parts: Parts): Triggers {
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  const running = triggers.map((trigger) => assemble(trigger, parts, secrets, stopper.signal));
  let finished: Promise<unknown> | undefined;

  async function runAll(pageUrl: string): Promise<unknown> {
    const known = triggers.flatMap(({ name, targets }) => targets.map(({ id }) => `${name} ${id}`));
    await parts.history
      .use((database) => reopenOutbox(database, path, known))
      .catch((error: unknown) => parts.workspace.reporter.warn(messageOf(error)));
    return Promise.all(running.map((one) => one.run(pageUrl)));
  }

  return {
    routes: triggerRoutes(path, running, parts.runs, parts.history),
    failing: () =>
      running.map((one) => one.state()).flatMap(({ name, problems }) => (problems.length > 0 ? name : [])),
    failedDeliveries: () => parts.history.use((database) => countFailing(database, path)),
    describe: (url) =>
      triggers.map((trigger) => `${trigger.name}: ${describeSource(trigger, url)} → ${trigger.agent}`),
    start: (serverUrl) => void (finished = runAll(publicUrl ?? serverUrl)),
    async stop() {
      stopper.abort();
      await finished;
    },
  };
}
