import { dirname } from 'node:path';
import type { App } from '../../app/app.ts';
import { MusterError } from '../../core/errors.ts';
import { inputsOf } from '../../core/inputs.ts';
import { agentOf, type ModelAgent, type Plan } from '../../core/plan.ts';
import { asAnswers, asRoutes, readCaseFile, type CaseColumns } from '../../evals/case-file.ts';
import { matchLabels } from '../../evals/match-labels.ts';
import { correctRoute } from '../../teach/correction.ts';
import { teachRouter } from '../../teach/router.ts';
import type { Cli, Outcome } from '../command.ts';
import { confirmDiff } from '../confirm-diff.ts';
import { existingFile } from '../existing-file.ts';
import { askerFor, unknownLabels } from '../plastes/questions.ts';
import { withValuesSet } from '../run/inputs.ts';
import { findRun } from '../runs/store.ts';
import { styleFor } from '../terminal.ts';
import { withApp } from '../with-app.ts';
import { describeInstruction, describeRouter } from './report.ts';

interface TeachFlags extends CaseColumns {
  set?: string[];
  run?: string;
  to?: string;
  answer?: string[];
  budget?: number;
  model?: string;
  dryRun?: boolean;
  yes?: boolean;
}

interface Pupil {
  plan: Plan;
  agent: ModelAgent;
}

async function pupilOf(app: App, reference: string): Promise<Pupil> {
  const plan = await app.plan(reference);
  const agent = agentOf(plan);
  if (agent.kind === 'agent') return { plan, agent };
  throw new MusterError(
    'usage',
    `${agent.name} is a ${agent.kind}, which has no instruction and no routes.`,
    {
      hint: 'Teach one of its agents instead.',
    },
  );
}

async function correct(
  cli: Cli,
  app: App,
  { agent }: Pupil,
  { run = '', to = '', dryRun }: TeachFlags,
): Promise<Outcome> {
  const stored = await findRun(app.history, run);
  const taught = await correctRoute(app, stored, agent, { to, signal: cli.signal, dryRun });
  const text = describeRouter(taught, cli.workspace.cwd, styleFor(process.stdout), true);
  return {
    json: taught,
    text: dryRun ? text : `${text}\nThat message now goes to ${taught.to}.`,
  };
}

async function teachFrom(
  cli: Cli,
  app: App,
  pupil: Pupil,
  file: string,
  flags: TeachFlags,
): Promise<Outcome> {
  const { workspace, signal } = cli;
  const { agent } = pupil;
  const style = styleFor(process.stdout);
  const inputs = agent.subAgents.length > 0 ? [] : Object.keys(inputsOf(pupil.plan));
  const read = await readCaseFile(file, { ...flags, inputs }, (text) => workspace.reporter.warn(text));
  const cases = asAnswers(read);
  if (cases.length === 0) {
    throw new MusterError('invalid_file', `${file} has no case to learn from.`, {
      place: { file },
      hint: 'Give it a header, and under that a message and its label on each row.',
    });
  }

  const routes = agent.subAgents.length > 0 ? asRoutes(read) : undefined;
  if (!routes) {
    const { teachInstruction } = await import('../../teach/instruction/teach.ts');
    const options = { signal, budget: flags.budget, folder: dirname(file), confirm: confirmDiff(cli, flags) };
    const taught = await teachInstruction(
      app,
      pupil,
      await withValuesSet(cli, pupil.plan, cases, flags.set),
      options,
    );
    return { json: taught, text: describeInstruction(taught, style) };
  }
  const matched = await matchLabels(routes, agent.subAgents, {
    answers: flags.answer,
    ask: askerFor(cli),
    canAdd: true,
  });
  if ('questions' in matched) return unknownLabels(matched.questions);
  const taught = await teachRouter(app, agent, matched, { signal, dryRun: flags.dryRun });
  return { json: taught, text: describeRouter(taught, workspace.cwd, style, false) };
}

export function teach(
  cli: Cli,
  reference: string,
  name: string | undefined,
  flags: TeachFlags,
): Promise<Outcome> {
  const ofRun = [flags.run, flags.to].filter((flag) => flag !== undefined).length;
  if (ofRun !== (name === undefined ? 2 : 0)) {
    throw new MusterError('usage', 'Give either a file of cases, or both --run and --to.', {
      hint: `For example: \`muster teach ${reference} tickets.csv\`, or \`muster teach ${reference} --run last --to <sub-agent>\`.`,
    });
  }
  const file = name === undefined ? undefined : existingFile(cli, name);
  return withApp(cli, flags, async (app) => {
    const pupil = await pupilOf(app, reference);
    return file ? teachFrom(cli, app, pupil, file, flags) : correct(cli, app, pupil, flags);
  });
}
