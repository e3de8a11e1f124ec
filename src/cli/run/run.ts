import type { RunInput } from '../../core/input.ts';
import type { Values } from '../../core/inputs.ts';
import { planOrThrow } from '../../planner/planner.ts';
import { followUpOn } from '../../runners/follow-up.ts';
import { filesIn, needsNoMessage, withInputs } from '../../runners/inputs.ts';
import type { Runner } from '../../runners/runner.ts';
import type { AppOptions } from '../../core/options.ts';
import type { AgentFile } from '../../config/parsed-file.ts';
import type { App } from '../../app/app.ts';
import { attachAll, fitToPlan } from '../../runners/attachments.ts';
import type { TemporalFlags } from '../../runners/temporal/temporal-runner.ts';
import { joiningNamedPanel } from '../../planner/join.ts';
import type { Planned } from '../../planner/plan.ts';
import { MusterError, toMusterError } from '../../core/errors.ts';
import { isPanelOutput, type Severity } from '../../core/findings.ts';
import type { Message } from '../../core/message.ts';
import { agentOf, type Plan } from '../../core/plan.ts';
import { plural } from '../../core/text.ts';
import { displayPath } from '../../system/files.ts';
import type { Cli, Outcome } from '../command.ts';
import { withApp } from '../with-app.ts';
import { withRunner } from '../with-runner.ts';
import { askForInputs } from './inputs.ts';
import { readPiped } from './piped.ts';
import { showRun, withWayOn, type ShowOptions } from './show-run.ts';

const RUNS_SEARCHED = 1000;

export interface RunFlags extends AppOptions, ShowOptions, TemporalFlags {
  agent?: string;
  file?: string[];
  set?: string[];
  with?: string[];
  report?: string;
  failOn?: Severity;
  continue?: boolean;
}

/** The conversation that a run goes on from, and the inputs that it had. */
interface Earlier {
  id: string;
  messages: Message[];
  values?: Values;
}

/** Other tools' files get one line here, wherever they are in the tree; `validate` has the details. */
function noteOtherFormats({ files }: Planned, { workspace }: Cli): void {
  const foreign = files.filter(({ format }) => format !== 'muster');
  const [first] = foreign;
  if (!first) return;
  const warnings = ({ diagnostics }: AgentFile): number =>
    diagnostics.filter(({ severity }) => severity === 'warning').length;
  const lost = foreign.reduce((sum, file) => sum + warnings(file), 0);
  const formats = [...new Set(foreign.map(({ format }) => format))].join(', ');
  const outcome = lost > 0 ? `${plural(lost, 'setting')} dropped or unable to run here` : 'nothing dropped';
  const { file } = foreign.find((candidate) => warnings(candidate) > 0) ?? first;
  workspace.reporter.note(
    `Read the ${formats} format: ${outcome}. See \`muster validate ${displayPath(workspace.cwd, file)}\`.`,
  );
}

async function planRun(cli: Cli, app: App, reference: string | undefined, flags: RunFlags): Promise<Plan> {
  const members = flags.with && [reference ?? (await app.resolve()).path, ...flags.with];
  const planned = await app.check(members ? { kind: 'panel', name: 'panel', members } : reference);
  const plan = planOrThrow(planned);
  noteOtherFormats(planned, cli);
  return members ? joiningNamedPanel(plan) : plan;
}

/** The conversation of the agent's newest completed run in this project. */
async function lastConversation({ history, workspace }: App, agent: string): Promise<Earlier> {
  for (const { run_id, status } of await history.list({ agent, limit: RUNS_SEARCHED })) {
    const setup = status === 'completed' ? (await history.get(run_id))?.setup : undefined;
    if (setup?.project === workspace.project)
      return { id: run_id, messages: await history.conversation(run_id), values: setup.input.values };
  }
  throw new MusterError('run_not_found', `${agent} has no recent conversation in this project.`, {
    hint: 'Leave out --continue to start one, or name a run: `muster runs continue <id>`.',
  });
}

/** One turn when there is input, and a chat when there is none. */
export async function converse(
  cli: Cli,
  app: App,
  plan: Plan,
  { prompt, earlier, runner = app }: { prompt: string; earlier?: Earlier; runner?: Runner },
  flags: RunFlags,
): Promise<Outcome> {
  const report =
    flags.report && (await import('../panel/report-file.ts')).prepareReport(cli, plan, flags.report);
  const gate = flags.failOn && (await import('../panel/gate.ts')).prepareGate(plan, flags.failOn);
  const attachments = await attachAll(plan, flags.file ?? [], cli.workspace);
  const given = await askForInputs(cli, plan, flags.set, earlier?.values);
  const complete = (input: RunInput): Promise<RunInput> =>
    withInputs(plan, { ...input, values: earlier?.values }, given, filesIn(cli.workspace.cwd));
  // Checked now, so that no fault in them waits behind standard input or a chat's first message.
  await complete({ text: prompt, attachments });
  const standsAlone = needsNoMessage(plan, { ...earlier?.values, ...given });
  const piped = await readPiped(cli, prompt !== '' || attachments.length > 0 || standsAlone, plan);
  if (piped.spooled) attachments.push(...(await fitToPlan(plan, [piped.spooled], cli.workspace)));
  const text = [prompt, piped.text].filter(Boolean).join('\n\n');

  // A PDF or a database is something to talk about, while a text file is itself the input.
  const isOnlyTopic = agentOf(plan).kind === 'agent' && attachments.every((file) => file.text === undefined);
  const mayChat = cli.interactive && !cli.json && !report && !gate && agentOf(plan).prompt === undefined;
  if (text.trim() === '' && (attachments.length === 0 || isOnlyTopic) && mayChat) {
    return (await import('./chat.ts')).chat(cli, app, plan, flags, {
      earlier: earlier?.messages,
      runner,
      inputOf: (said) => complete({ text: said, attachments }),
    });
  }
  if (text.trim() === '' && attachments.length === 0 && !standsAlone) {
    throw new MusterError('usage', `There is no input for ${agentOf(plan).name}.`, {
      hint: 'Give a prompt, pipe text in, or attach a file with -f.',
    });
  }
  const isForPanel = report || gate || flags.set;
  const followUp = isForPanel ? undefined : followUpOn(plan, { text, attachments }, earlier?.messages);
  const display = await showRun(cli, followUp?.plan ?? plan, flags);
  const request = prompt !== '' && (text !== prompt || attachments.length > 0) ? prompt : undefined;
  const finished = await runner.run(followUp?.plan ?? plan, await complete({ text, request, attachments }), {
    ...display.options,
    history: followUp?.history ?? earlier?.messages,
    follows: earlier?.id,
  });
  const outcome = await display.finish(finished);
  const shown = await withWayOn(app, finished, {
    ...outcome,
    error: outcome.error ?? gate?.(finished.output),
  });
  try {
    if (report && isPanelOutput(finished.output)) await report(finished.output);
    return shown;
  } catch (error) {
    // The findings are paid for, so they are printed even when their report cannot be written.
    return { ...shown, error: shown.error ?? toMusterError(error) };
  }
}

export function run(cli: Cli, first: string | undefined, rest: string[], flags: RunFlags): Promise<Outcome> {
  const reference = flags.agent ?? first;
  // With -a every argument is the prompt, but for the `run` of Dexto's `-a x run "…"`.
  const isVerb = first === 'run' && rest.length <= 1;
  const prompt = (flags.agent && first !== undefined && !isVerb ? [first, ...rest] : rest).join(' ');

  return withApp(cli, flags, async (app) => {
    const plan = await planRun(cli, app, reference, flags);
    const earlier = flags.continue ? await lastConversation(app, agentOf(plan).name) : undefined;
    return withRunner(app, flags, (runner) => converse(cli, app, plan, { prompt, earlier, runner }, flags));
  });
}
