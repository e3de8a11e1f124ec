import { MusterError, toMusterError } from '../../core/errors.ts';
import type { Signal } from '../../core/findings.ts';
import { tryParseJson } from '../../core/json.ts';
import type { ModelTraits } from '../../core/model.ts';
import { agentOf, type AgentId, type PanelAgent, type PlannedMember } from '../../core/plan.ts';
import { estimateTokens } from '../../core/text.ts';
import { childScope, type Scope, type Answer } from '../scope.ts';
import { useDeclaredTool } from '../use-tool.ts';
import { briefing, FINDINGS_SCHEMA, selectSignals, findingsSchemaFor } from './briefing.ts';
import type { Assignment, Panellist } from './executor.ts';
import { toolArguments } from './extract.ts';
import { judge, type Verdict } from './judge.ts';

const DEFAULT_CONCURRENCY = 16;
const ASSUMED_CONTEXT_TOKENS = 64_000;
/** The rest of the context is for the schema, the answer and a second attempt. */
const SHARE_FOR_SIGNALS = 0.5;
/** Beside an extractor's signals, a short input is a question to the members, and a long one is material. */
const MAX_REQUEST_LENGTH = 500;

function modelOf(scope: Scope, id: AgentId): Promise<ModelTraits> {
  const { model } = agentOf(scope.plan, id);
  return scope.host.describeModel(`${scope.span}/model`, model ? [...scope.choices, model] : scope.choices);
}

/**
 * Opens the first model member's model before any clock starts, since that may mean a download.
 * An embedded model answers one call at a time, so its members are given their turns one at a time.
 */
export async function defaultConcurrency(scope: Scope, panel: PanelAgent): Promise<number> {
  const member = panel.members.find((planned) => 'agent' in planned);
  // A model that cannot be opened is the failure of its members, and they report it.
  const traits = member && (await modelOf(scope, member.agent).catch(() => undefined));
  return traits?.name.startsWith('local/') ? 1 : DEFAULT_CONCURRENCY;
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

async function assessWithModel(
  assignment: Assignment,
  panel: PanelAgent,
  { agent: id, sees }: PlannedMember & { agent: AgentId },
  signals: Signal[],
): Promise<Verdict> {
  const { scope, input, material, memory, facts } = assignment;
  const model = await capableModel(scope, id);
  const agent = agentOf(scope.plan, id);
  const room = (model.contextTokens ?? ASSUMED_CONTEXT_TOKENS) * SHARE_FOR_SIGNALS;
  const shown = selectSignals(
    signals,
    room - estimateTokens(agent.kind === 'agent' ? agent.instruction : ''),
  );
  facts.model = model.name;
  facts.signals_left_out = signals.length - shown.length;
  if (shown.length === 0 && signals.length > 0) {
    throw new MusterError('context_exceeded', `No signal fits in the context of ${model.name}.`, {
      hint: 'Use a model with a larger context, or shorten the instruction.',
    });
  }

  const ask = (attempt: number, text: string, earlier?: Answer): Promise<Answer> => {
    const task = {
      input: { text, attachments: [] },
      history: earlier?.messages,
      material: [...material, [sees, earlier?.text]],
      outputSchema: FINDINGS_SCHEMA,
      narrowSchema: model.name.startsWith('local/') ? findingsSchemaFor(shown) : undefined,
      unchecked: true,
    };
    return scope.runAgent(childScope(scope, attempt), id, task, 'member');
  };
  const short = input.text.length <= MAX_REQUEST_LENGTH ? input.text : undefined;
  const request = panel.extractors.length > 0 ? (input.request ?? short) : undefined;
  const answer = await ask(1, briefing(shown, facts.signals_left_out, request));
  const verdict = judge(answer.output, memory);
  if (verdict.dropped.length === 0) return verdict;
  assignment.keep(verdict);
  try {
    return combine(verdict, judge((await ask(2, mendRequest(verdict), answer)).output, memory));
  } catch (error) {
    if (toMusterError(error).code === 'cancelled') throw error;
    return verdict;
  }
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
