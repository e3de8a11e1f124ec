import type { JsonObject } from '../../core/json.ts';
import type { Model } from '../../core/model.ts';
import type { Analysis, Reading, RequiredSubAgent, Shape } from '../analysis.ts';
import { wordsOf, type Brief, type PlastesContext } from '../context.ts';
import { bareName, isSameAgent } from '../names.ts';
import { literalsOf } from '../rules.ts';
import { findCandidates } from './candidates.ts';
import { converse, faultsOf, type Verdict } from './converse.ts';
import {
  doubtsAbout,
  inventedLiterals,
  isPlace,
  lostTerms,
  sentencesWith,
  unlistedDelegates,
} from './fidelity.ts';
import { ANALYSIS_SYSTEM, briefPrompt } from './prompt.ts';
import { analysisReply, questionsIn, toSubAgent } from './reply.ts';

/** For a model that finds no job in the request, and does not ask for one. */
const WHAT_JOB = { question: 'What will the agent be given, and what should it do with it?' };

/** `terse` marks a draft that does not say whether the agent only routes. */
type Draft = Reading & { terse?: boolean };

/** The sub-agents are the surer sign, where they and the stated shape disagree. */
function shapeOf(stated: Shape, subAgents: RequiredSubAgent[]): Shape {
  if (subAgents.length === 0) return 'single';
  return stated === 'single' || subAgents.length === 1 ? 'router' : stated;
}

function judge(draft: JsonObject, words: string): Verdict<Draft> {
  const questions = questionsIn(draft);
  if (questions.length > 0) return { value: { questions }, doubts: [] };
  const { data, error } = analysisReply.safeParse(draft);
  if (error) return { faults: faultsOf(error) };
  if (data.agent_description === '' && data.step_by_step_logic.length === 0) {
    return { value: { questions: [WHAT_JOB] }, doubts: [] };
  }

  const faults = (['agent_name', 'agent_description', 'step_by_step_logic'] as const)
    .filter((field) => data[field].length === 0)
    .map((field) => `${field}: it is empty. Fill it in, or ask in "questions" if the request does not say.`);
  if (faults.length > 0) return { faults };

  const { questions: _none, ...fields } = data;
  const subAgents = data.required_sub_agents.map(toSubAgent);
  const analysis: Analysis = {
    ...fields,
    required_sub_agents: subAgents,
    shape: shapeOf(data.shape, subAgents),
  };
  return { value: { analysis, terse: !('routes_only' in draft) }, doubts: doubtsAbout(words, analysis) };
}

/** Makes up, by code, for what the model would not mend, and says so. */
function mend(analysis: Analysis, words: string, warn: (message: string) => void): Analysis {
  const lost = lostTerms(words, analysis);
  const places = analysis.required_sub_agents.filter((subAgent) => isPlace(words, subAgent));
  const unlisted = unlistedDelegates(analysis);
  for (const term of lost) warn(`The model left out "${term}", so your own sentence was added as a step.`);
  for (const { name } of places) warn(`The model took "${name}" for a sub-agent. It was made a tool.`);
  for (const name of unlisted) warn(`A step delegates to "${name}", but the model listed no such sub-agent.`);

  const subAgents = analysis.required_sub_agents
    .filter((subAgent) => !places.includes(subAgent))
    .map((subAgent) =>
      inventedLiterals(words, subAgent).length > 0 ? { ...subAgent, when: undefined } : subAgent,
    );
  const placeTools = places.map(({ name }) => ({
    name: `send to ${bareName(name)}`,
    description: `Sends content to ${name}.`,
  }));
  const isSound = lost.length + places.length + unlisted.length === 0;
  return {
    ...analysis,
    step_by_step_logic: [...analysis.step_by_step_logic, ...sentencesWith(words, lost)],
    required_tools: [...analysis.required_tools, ...placeTools],
    required_sub_agents: subAgents,
    shape: shapeOf(analysis.shape, subAgents),
    routes_only: analysis.routes_only && isSound,
  };
}

/** Takes the literal rules that the reader finds in the request, if it finds the very same destinations. */
async function withLiteralRules(
  context: PlastesContext,
  brief: Brief,
  analysis: Analysis,
): Promise<Analysis> {
  const { readRequest } = await import('../reader/read-request.ts');
  const answers = brief.answers.map(({ answer }) => answer);
  const reading = await readRequest(brief.request, answers, { searchTools: context.searchTools });
  if (!('analysis' in reading) || !reading.analysis.routes_only) return analysis;

  const read = reading.analysis.required_sub_agents;
  const ruled = read.flatMap(({ name, when }) => {
    const subAgent = analysis.required_sub_agents.find((listed) => isSameAgent(listed.name, name));
    return subAgent && (when === 'otherwise' || literalsOf(when).length > 0) ? [{ ...subAgent, when }] : [];
  });
  const agrees = ruled.length === read.length && ruled.length === analysis.required_sub_agents.length;
  return agrees ? { ...analysis, required_sub_agents: ruled, routes_only: true } : analysis;
}

/** One model call, and another only for a draft that code finds fault with. */
export async function analyseWithModel(
  context: PlastesContext,
  model: Model,
  brief: Brief,
): Promise<Reading> {
  const words = wordsOf(brief);
  const draft = await converse(context, model, {
    system: ANALYSIS_SYSTEM,
    user: briefPrompt(brief, await findCandidates(context, words)),
    reply: analysisReply,
    judge: (reply) => judge(reply, words),
  });
  if ('questions' in draft) return draft;
  const needsRules = draft.terse && draft.analysis.shape === 'router';
  const analysis = needsRules ? await withLiteralRules(context, brief, draft.analysis) : draft.analysis;
  return { analysis: mend(analysis, words, (message) => context.workspace.reporter.warn(message)) };
}
