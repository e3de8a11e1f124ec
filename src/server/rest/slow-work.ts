import { SILENT_REPORTER, type Reporter } from '../../core/workspace.ts';
import type { WorkEvent } from '../api-types.ts';
import { publicFailure } from '../errors.ts';
import { callerSignal, type Context } from '../request.ts';
import { EventLog } from '../runs/event-log.ts';
import type { Runs } from '../runs/runs.ts';
import type { Progress, Services } from '../services.ts';
import { sendEvents } from '../sse.ts';

type Emit = (event: WorkEvent<object>) => void;

function reporterTo(emit: Emit, { redact }: Services): Reporter {
  let shown = '';
  return {
    note: (message) => emit({ type: 'step', message: redact(message) }),
    warn: (message) => emit({ type: 'warning', message: redact(message) }),
    progress(label, done, total) {
      const percent = total > 0 ? Math.floor((100 * done) / total) : 100;
      if (shown !== `${label} ${percent}`) emit({ type: 'progress', label, percent });
      shown = `${label} ${percent}`;
    },
  };
}

/** Does work that counts as a run. A caller that accepts a stream hears of its steps before its result. */
export async function doSlowly(
  context: Context,
  services: Services,
  runs: Runs,
  work: (progress: Progress) => Promise<object>,
): Promise<Response> {
  const inTurn = (reporter: Reporter): Promise<object> =>
    runs.inTurn(callerSignal(context), (signal) => work({ reporter, signal }));
  if (!context.req.header('accept')?.includes('text/event-stream'))
    return context.json(await inTurn(SILENT_REPORTER));

  const log = new EventLog();
  const emit: Emit = (event) => log.add(event);
  void inTurn(reporterTo(emit, services))
    .then((result) => emit({ type: 'result', result }))
    .catch((error: unknown) => emit({ type: 'error', error: publicFailure(error, services.redact) }))
    .finally(() => log.end());
  return sendEvents(context, (signal) => log.follow(0, signal));
}
