import { materialOf } from '../material.ts';
import { errorFromData, MusterError, type ErrorCode } from '../../core/errors.ts';
import type { Extraction, MemberReport, PanelOutput } from '../../core/findings.ts';
import type { RunInput } from '../../core/input.ts';
import type { PanelAgent } from '../../core/plan.ts';
import { plural } from '../../core/text.ts';
import { answerWith } from '../conversation.ts';
import { settleAll, type Answer, type Scope, type Task } from '../scope.ts';
import { AgentRegistry } from './agent-registry.ts';
import { aggregate } from './aggregator.ts';
import { FINDINGS_SCHEMA } from './briefing.ts';
import { executeRoster, type Panellist } from './executor.ts';
import { extractWithTool } from './extract.ts';
import { defaultConcurrency, panellistFor } from './members.ts';
import { StructuredMemory } from './memory.ts';
import { passagesOf } from './passages.ts';
import { panelAsText, summarise, synthesise } from './summary.ts';

const REVIEW_BELOW = 0.5;
/** These are about the run and not about one member, so the panel does not go on without that member. */
const STOPS_THE_PANEL = new Set<ErrorCode | undefined>(['cancelled', 'needs_approval']);

/** The members and extractors of one execution. A file's are made from its plan; a `Runtime` adds its own. */
export interface Lineup {
  roster: AgentRegistry<Panellist>;
  extractors: ((input: RunInput) => Promise<Extraction>)[];
}

export function lineupOf(scope: Scope, panel: PanelAgent): Lineup {
  const roster = new AgentRegistry<Panellist>();
  for (const member of panel.members) roster.register(panellistFor(panel, member));
  const extractors = panel.extractors.map(
    (tool) => (input: RunInput) => extractWithTool(scope, panel, tool, input),
  );
  return { roster, extractors };
}

function notesOn(panel: PanelAgent, members: MemberReport[]): string[] {
  const skipped = `Did not run, because no model is set: ${panel.skipped.join(', ')}.`;
  return [
    ...(panel.skipped.length > 0 ? [skipped] : []),
    ...members
      .filter((member) => member.signals_left_out > 0)
      .map(
        ({ name, signals_left_out: count }) =>
          `${name} did not see ${plural(count, 'signal')}: its context is full.`,
      ),
  ];
}

function checkQuorum(panel: PanelAgent, output: PanelOutput): void {
  const { quorum = 1 } = panel;
  const valid = output.members.filter(({ status }) => status === 'ok').length;
  if (valid >= quorum) return;
  const cause = output.members.find((member) => member.cause)?.cause;
  const count = `${plural(valid, 'valid result')} of the ${quorum} that it needs`;
  throw new MusterError('panel_failed', `${panel.name} has ${count}. ${cause?.message ?? ''}`.trim(), {
    hint: cause?.hint ?? 'Look at the cause that each member gives, or lower the quorum.',
    remedy: cause?.remedy,
    cause: { ...output, requires_human_review: true },
  });
}

export async function runPanel(
  scope: Scope,
  panel: PanelAgent,
  task: Task,
  { roster, extractors }: Lineup = lineupOf(scope, panel),
): Promise<Answer> {
  // Its findings would cite its own signals, and be judged against other ones with the same ids.
  if (task.outputSchema === FINDINGS_SCHEMA) {
    throw new MusterError(
      'invalid_file',
      `${panel.name} is a panel, and cannot answer as a member of another.`,
      {
        hint: 'List its members in the outer panel instead.',
      },
    );
  }
  const { input } = task;
  const extractions =
    extractors.length > 0
      ? await settleAll(extractors.map((extract) => extract(input)))
      : [passagesOf(input)];
  const memory = new StructuredMemory();
  for (const draft of extractions.flatMap(({ signals }) => signals)) memory.add(draft);
  const signals = memory.signals();
  const notes = extractions.flatMap((extraction) => extraction.notes ?? []);
  if (extractors.length === 0 && signals.length === 0 && notes.length > 0) {
    throw new MusterError('invalid_input', `${panel.name} has nothing to read. ${notes.join(' ')}`, {
      hint: "Give it text files, or name an extractor under the panel's signals.",
    });
  }

  const { concurrency = await defaultConcurrency(scope, panel), timeoutSeconds } = panel;
  const names = Array.from(roster, ({ name }) => name);
  scope.host.emit({ type: 'panel_started', span: scope.span, members: names, signals: signals.length });
  const material = [...materialOf(task), signals];
  const outcomes = await executeRoster(scope, roster, {
    input,
    material,
    memory,
    concurrency,
    timeoutSeconds,
  });
  const members = outcomes.map(({ report }) => report);
  const findings = aggregate(
    outcomes.flatMap(({ report, findings: own }) => own.map((finding) => ({ agent: report.name, finding }))),
    scope.host.parsers.stem,
  );
  const output: PanelOutput = {
    findings,
    members,
    signals,
    summary: summarise(findings, members),
    requires_human_review: (findings[0]?.confidence ?? 0) < REVIEW_BELOW,
    notes: [...notes, ...notesOn(panel, members)],
  };

  const stop = members.find(({ cause }) => STOPS_THE_PANEL.has(cause?.code))?.cause;
  if (stop) throw errorFromData(stop, output);
  checkQuorum(panel, output);
  if (panel.synthesiser && findings.length > 0)
    output.summary = await synthesise(scope, panel.synthesiser, output);
  return answerWith(task, { output, text: panelAsText(output) });
}
