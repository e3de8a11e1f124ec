import { MAX_SECONDS } from '../../core/agent-config.ts';
import { MusterError, toMusterError, type ErrorCode } from '../../core/errors.ts';
import type { Signal } from '../../core/findings.ts';
import { tryParseJson } from '../../core/json.ts';
import type { ModelTraits } from '../../core/model.ts';
import {
  agentOf,
  type AgentId,
  type PanelAgent,
  type PlannedMember,
  type PlannedAgent,
} from '../../core/plan.ts';
import { estimateTokens } from '../../core/text.ts';
import { childScope, warn, type Scope, type Answer } from '../scope.ts';
import { useDeclaredTool } from '../use-tool.ts';
import { briefing, FINDINGS_SCHEMA, selectSignals, findingsSchemaFor, cutIntoParts } from './briefing.ts';
import type { Assignment, Panellist } from './executor.ts';
import { toolArguments } from './extract.ts';
import { judge, judgeModel, type Verdict } from './judge.ts';

/** These are about the run and not about one member, so the panel does not go on without that member. */
export const STOPS_THE_PANEL: ReadonlySet<ErrorCode | undefined> = new Set([
  'cancelled',
  'needs_approval',
  'needs_login',
] as const);

const DEFAULT_CONCURRENCY = 16;
const DEFAULT_TIMEOUT_SECONDS = 120;
const ASSUMED_CONTEXT_TOKENS = 64_000;
/** The rest of the context is for the schema, the answer and a second attempt. */
const SHARE_FOR_SIGNALS = 0.5;
/** Beside an extractor's signals, a short input is a question to the members, and a long one is material. */
const MAX_REQUEST_LENGTH = 500;

function modelOf(scope: Scope, id: AgentId): Promise<ModelTraits> {
  const { model } = agentOf(scope.plan, id);
  return scope.host.describeModel(`${scope.span}/model`, model ? [...scope.choices, model] : scope.choices);
}

function roomFor(agent: PlannedAgent, { contextTokens = ASSUMED_CONTEXT_TOKENS }: ModelTraits): number {
  return contextTokens * SHARE_FOR_SIGNALS - estimateTokens(agent.kind === 'agent' ? agent.instruction : '');
}

const isEmbedded = ({ name }: ModelTraits): boolean => name.startsWith('local/');

/**
 * Opens the first model member's model before any clock starts, since that may mean a download. An embedded model
 * answers one call at a time, so its members are given their turns one at a time. The time limit is for each part.
 */
export async function paceOf(
  scope: Scope,
  panel: PanelAgent,
  signals: Signal[],
  maxParts: number,
): Promise<{ concurrency: number; timeoutSeconds: number }> {
  const { concurrency, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = panel;
  const member =
    concurrency === undefined || maxParts > 0
      ? panel.members.find((planned) => 'agent' in planned)
      : undefined;
  // A model that cannot be opened is the failure of its members, and they report it.
  const traits = member && (await modelOf(scope, member.agent).catch(() => undefined));
  const parts =
    traits && maxParts > 0
      ? cutIntoParts(signals, roomFor(agentOf(scope.plan, member.agent), traits)).length
      : 1;
  return {
    concurrency: concurrency ?? (traits && isEmbedded(traits) ? 1 : DEFAULT_CONCURRENCY),
    timeoutSeconds: Math.min(MAX_SECONDS, timeoutSeconds * Math.max(1, Math.min(parts, maxParts))),
  };
}

/** The model that an agent of a panel would run on. It must be one that can be trusted to decide. */
export async function capableModel(scope: Scope, id: AgentId): Promise<ModelTraits> {
  const { name } = agentOf(scope.plan, id);
  const traits = await modelOf(scope, id);
  if (traits.decides) return traits;
  throw new MusterError('model_incapable', `${name} has to weigh evidence, which ${traits.name} cannot do.`, {
    remedy: { action: 'capable_model' },
  });
}

function mendRequest({ dropped }: Verdict): string {
  const reasons = dropped.map(({ label, reason }) => `- ${label}: ${reason}`).join('\n');
  return `These were rejected:\n${reasons}\nGive the whole list again, with each of them mended or left out.`;
}

/** The second answer wins, but a sound finding of the first is not lost by being left out of it. */
function combine(first: Verdict, second: Verdict): Verdict {
  const kept = new Set(second.findings.map(({ label }) => label));
  const withdrawn = second.findings.length + second.dropped.length === 0;
  return {
    findings: [...second.findings, ...first.findings.filter(({ label }) => !kept.has(label))],
    dropped: withdrawn && first.findings.length > 0 ? first.dropped : second.dropped,
  };
}

interface Part {
  signals: Signal[];
  /** Counts from 1. */
  number: number;
  leftOut: number;
}

function joined(earlier: Verdict, later: Verdict): Verdict {
  return {
    findings: [...earlier.findings, ...later.findings],
    dropped: [...earlier.dropped, ...later.dropped],
  };
}

async function assessPart(
  { scope, input, material, memory, keep }: Assignment,
  panel: PanelAgent,
  { agent: id, sees }: PlannedMember & { agent: AgentId },
  model: ModelTraits,
  { signals, number, leftOut }: Part,
): Promise<Verdict> {
  const ask = (attempt: number, text: string, earlier?: Answer): Promise<Answer> => {
    const task = {
      input: { text, attachments: [] },
      history: earlier?.messages,
      material: [
        ...material,
        [sees, earlier?.text],
        ...(number > 1 ? [[signals[0]?.id, signals.length]] : []),
      ],
      outputSchema: FINDINGS_SCHEMA,
      narrowSchema: isEmbedded(model) ? findingsSchemaFor(signals) : undefined,
      unchecked: true,
    };
    return scope.runAgent(childScope(scope, 2 * (number - 1) + attempt), id, task, 'member');
  };
  const short = input.text.length <= MAX_REQUEST_LENGTH ? input.text : undefined;
  const request = panel.extractors.length > 0 ? (input.request ?? short) : undefined;
  const answer = await ask(1, briefing(signals, leftOut, request));
  const verdict = judgeModel(answer.output, memory);
  if (verdict.dropped.length === 0) return verdict;
  keep(verdict);
  try {
    return combine(verdict, judgeModel((await ask(2, mendRequest(verdict), answer)).output, memory));
  } catch (error) {
    if (STOPS_THE_PANEL.has(toMusterError(error).code)) throw error;
    return verdict;
  }
}

async function assessWithModel(
  assignment: Assignment,
  panel: PanelAgent,
  member: PlannedMember & { agent: AgentId },
  signals: Signal[],
): Promise<Verdict> {
  const { scope, facts, maxParts, unseen } = assignment;
  const model = await capableModel(scope, member.agent);
  const room = roomFor(agentOf(scope.plan, member.agent), model);
  const parts =
    maxParts > 0 ? cutIntoParts(signals, room).slice(0, maxParts) : [selectSignals(signals, room)];
  facts.model = model.name;
  facts.signals_left_out = signals.length - parts.flat().length;
  if (facts.signals_left_out === signals.length) {
    throw new MusterError('context_exceeded', `No signal fits in the context of ${model.name}.`, {
      hint: 'Use a model with a larger context, or shorten the instruction.',
    });
  }

  for (const signal of signals) unseen.add(signal);
  let soFar: Verdict = { findings: [], dropped: [] };
  for (const [index, shown] of parts.entries()) {
    const keep = (interim: Verdict): void => {
      if (interim.findings.length > 0) for (const signal of shown) unseen.delete(signal);
      assignment.keep(joined(soFar, interim));
    };
    const part = { signals: shown, number: index + 1, leftOut: signals.length - shown.length };
    try {
      const verdict = await assessPart({ ...assignment, keep }, panel, member, model, part);
      // Where nothing of the answer holds, the part has not been reviewed.
      if (verdict.findings.length > 0 || verdict.dropped.length === 0)
        for (const signal of shown) unseen.delete(signal);
      assignment.keep((soFar = joined(soFar, verdict)));
    } catch (thrown) {
      const { code, message } = toMusterError(thrown);
      if (index === 0 || STOPS_THE_PANEL.has(code) || code === 'timed_out') throw thrown;
      warn(scope, `${member.name} stopped at part ${part.number} of ${parts.length}: ${message}`);
      break;
    }
  }
  return soFar;
}

export function panellistFor(panel: PanelAgent, member: PlannedMember): Panellist {
  return {
    name: member.name,
    async assess(assignment) {
      const { scope, input, memory } = assignment;
      const signals = memory.signals(member.sees);
      if ('agent' in member) {
        const hasNothingToSee = signals.length === 0;
        return hasNothingToSee
          ? { findings: [], dropped: [] }
          : assessWithModel(assignment, panel, member, signals);
      }
      const args = { ...toolArguments(input), signals };
      const { data, text } = await useDeclaredTool(childScope(scope, 1), panel, member.tool, args);
      return judge(data ?? tryParseJson(text), memory);
    },
  };
}
