import { MusterError } from '../../core/errors.ts';
import { CAPABLE_MODEL_HINT } from '../../core/model.ts';
import { clip } from '../../core/text.ts';
import type { Analysis, Question, ReaderContext, Reading, RequiredSubAgent } from '../analysis.ts';
import { findJob, isMereTalk, type Job, wantsRouting } from './job.ts';
import { inventName, takeName } from './name.ts';
import { has } from './pattern.ts';
import { readRouter } from './router.ts';
import { type Member, readPanel, readSequence, type Team } from './team.ts';
import { findNeeds, type Need } from './tools.ts';
import { readSentences, type Sentence, textOf } from './words.ts';

const MAX_CHARACTERS = 10_000;

const WHICH_JOB: Question = {
  question: 'What should the agent do? Say what it is given and what it should give back.',
  example: 'Summarise each email in three bullet points',
};
const WHICH_DESTINATIONS: Question = {
  question: 'Who should get the messages, and what does each of them handle?',
  example: 'Billing: invoices, refunds; Support: everything else',
};
const WHICH_MEMBERS: Question = {
  question: 'From which points of view should the panel judge?',
  example: 'Reviewers for security, style and speed',
};

/** Analyses an English request with no model. It asks rather than guess at a job or at destinations. */
export async function readRequest(
  request: string,
  answers: string[],
  context: ReaderContext,
): Promise<Reading> {
  refuseTooLong([request, ...answers].join('\n'));
  const answered = answers.flatMap(readSentences);
  const { name, sentences } = takeName([...readSentences(request), ...answered]);
  const team = readPanel(sentences) ?? readSequence(sentences) ?? readRouter(sentences, answered);
  if (team && (team.isEvident || !(await isMereTalk(sentences, context.embed)))) {
    if (team.members.length === 0) return { questions: [WHICH_MEMBERS] };
    return { analysis: await analyse(name ?? inventName(sentences, team.shape), sentences, team, context) };
  }

  const needsDestinations = wantsRouting(sentences);
  const answeredJob = await findJob(answered, context.embed);
  if (needsDestinations && !answeredJob?.isPlain) return { questions: [WHICH_DESTINATIONS] };
  const job = answeredJob ?? (await findJob(sentences, context.embed));
  if (!job) return { questions: [WHICH_JOB] };
  const alone: Team = {
    shape: 'single',
    members: [],
    shared: sentences,
    assumptions: doubtsOf(job, sentences),
  };
  const analysis = await analyse(name ?? inventName([job.sentence], 'single'), sentences, alone, context);
  return { analysis: { ...analysis, agent_description: clip(textOf(job.sentence), 160) } };
}

function refuseTooLong(text: string): void {
  if (text.length <= MAX_CHARACTERS) return;
  throw new MusterError(
    'usage',
    `With no capable model, a request can have at most ${MAX_CHARACTERS.toLocaleString('en')} characters.`,
    { hint: `Shorten it. Or: ${CAPABLE_MODEL_HINT}` },
  );
}

function doubtsOf(job: Job, sentences: Sentence[]): string[] {
  const mayRoute = has(
    sentences.flat(),
    'IF/otherwise/else … SEND … to/with',
    'go/goes to',
    'ROLE … ROLE … ROLE',
    'ARROW',
  );
  return [
    ...(job.isPlain ? [] : [`The job is taken to be: "${clip(textOf(job.sentence), 160)}"`]),
    ...(mayRoute
      ? [`One agent does all of this. For sub-agents, name them: "${WHICH_DESTINATIONS.example}".`]
      : []),
  ];
}

async function analyse(
  name: string,
  sentences: Sentence[],
  team: Team,
  context: ReaderContext,
): Promise<Analysis> {
  const { shape, members } = team;
  const needs = await findNeeds(sentences, context);
  const names = members.map((member) => member.name).join(', ');
  const summaries = {
    single: name,
    router: `Routes to ${names}.`,
    panel: `Gathers the opinions of ${names}.`,
    sequence: `Runs ${names} in turn.`,
  };
  // A rule hands the whole input on, so whatever else a router is asked to do falls to its sub-agents.
  const chores =
    shape !== 'router'
      ? []
      : team.shared.filter(
          (sentence) =>
            has(sentence, '^/and/also/then COMPOSE DET? OPEN') ||
            needs.some(({ verb }) => sentence.includes(verb)),
        );
  const movesWork = shape === 'router' && (chores.length > 0 || needs.length > 0);
  return {
    agent_name: name,
    agent_description: clip(summaries[shape], 160),
    step_by_step_logic: sentences.map(textOf),
    required_tools: [...new Map(needs.map(({ tool }) => [tool.name, tool])).values()],
    required_sub_agents: members.map((member) => subAgent(member, chores, needs)),
    shape,
    routes_only: shape === 'router',
    assumptions: [
      ...team.assumptions,
      ...(movesWork ? ['Work other than routing is done by the sub-agent that gets the message.'] : []),
    ],
    cases: [],
  };
}

function subAgent(
  { name, description, clauses, when }: Member,
  chores: Sentence[],
  needs: Need[],
): RequiredSubAgent {
  const own = [...clauses, ...chores];
  const tools = needs.filter(({ verb }) => own.flat().includes(verb)).map(({ tool }) => tool.name);
  const quoted = own.map((clause) => `"${textOf(clause).replace(/^[,;]\s*(?:and\s+)?/, '')}"`).join(' ');
  return {
    name,
    description,
    expected_behavior: `${description} Answers as ${name}, and asks for any detail that is missing. The request says: ${quoted}`,
    ...(when && { when }),
    ...(tools.length > 0 && { tools }),
  };
}
