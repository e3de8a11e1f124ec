import type { When } from '../../core/agent-config.ts';
import { clip } from '../../core/text.ts';
import type { Analysis, Question, ReaderContext, Reading } from '../analysis.ts';
import { findBranches } from './branches.ts';
import { readRules } from './conditions.ts';
import { findDestinations } from './destinations.ts';
import { namesJob, wantsRouting } from './job.ts';
import { readName } from './name.ts';
import { readSentences, textOf } from './words.ts';

const WHICH_JOB: Question = {
  question: 'What should the agent do? Say what it is given and what it should give back.',
  example: 'Summarise each email in three bullet points',
};
const WHICH_DESTINATIONS: Question = {
  question: 'Who should get the messages, and what does each of them handle?',
  example: 'Billing: invoices, refunds; Support: everything else',
};

/** Analyses an English request with no model. */
export async function readRequest(
  request: string,
  answers: string[],
  _context: ReaderContext,
): Promise<Reading> {
  const answered = answers.flatMap(readSentences);
  const { name, sentences } = readName([...readSentences(request), ...answered]);
  const mentions = findDestinations(sentences, (sentence) => answered.includes(sentence));
  const branches = findBranches(sentences, mentions);
  if (branches.length === 0 && !namesJob(answered)) {
    if (wantsRouting(sentences)) return { questions: [WHICH_DESTINATIONS] };
    if (!namesJob(sentences)) return { questions: [WHICH_JOB] };
  }
  const preamble = sentences.filter((sentence) => !mentions.some((mention) => mention.sentence === sentence));
  const steps = sentences.map(textOf);
  const analysis: Analysis = {
    agent_name: name ?? (branches.length > 0 ? 'Router' : 'Assistant'),
    agent_description: clip(steps[0] ?? '', 120),
    step_by_step_logic: steps,
    required_tools: [],
    required_sub_agents: readRules(branches, preamble).map(
      ({ branch, when }): Analysis['required_sub_agents'][0] => ({
        name: branch.name,
        description: `Handles messages for ${branch.name}.`,
        expected_behavior: branch.clauses.map(textOf).join(' '),
        when: when satisfies When,
      }),
    ),
    shape: branches.length > 0 ? 'router' : 'single',
    routes_only: branches.length > 0,
    assumptions: [],
    cases: [],
  };
  return { analysis };
}
