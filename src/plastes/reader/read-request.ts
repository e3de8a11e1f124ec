import { MusterError } from '../../core/errors.ts';
import { CAPABLE_MODEL_HINT } from '../../core/model.ts';
import { clip } from '../../core/text.ts';
import type { Question, ReaderContext, Reading } from '../analysis.ts';
import { findActions } from './actions.ts';
import { findJob, isMereTalk, type Job, wantsRouting } from './job.ts';
import { inventName, takeName } from './name.ts';
import { has } from './pattern.ts';
import { couldBeAgent, findPhrases, isProper } from './phrases.ts';
import { readRouter } from './router.ts';
import { readPanel, readSequence, type Team } from './team.ts';
import { toReading } from './to-reading.ts';
import { findNeeds } from './tools.ts';
import { is, readSentences, type Sentence, textOf } from './words.ts';

interface Request {
  /** The name that it gives the agent, if any. */
  name?: string;
  /** With those of the answers. */
  sentences: Sentence[];
}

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
export async function readRequest(text: string, answers: string[], context: ReaderContext): Promise<Reading> {
  refuseTooLong([text, ...answers].join('\n'));
  const answered = answers.flatMap(readSentences);
  const request = takeName([...readSentences(text), ...answered]);
  const { sentences } = request;
  const team = readPanel(sentences) ?? readSequence(sentences) ?? readRouter(sentences, answered);
  const isMeant =
    team && (team.isEvident || answers.length > 0 || !(await isMereTalk(sentences, context.embed)));
  return isMeant ? readTeam(request, team, context) : readOneJob(request, answered, context);
}

async function readTeam({ name, sentences }: Request, team: Team, context: ReaderContext): Promise<Reading> {
  if (team.members.length === 0) return { questions: [WHICH_MEMBERS] };
  const words = sentences.flat();
  // A router's topics may read like commands (`reset a password`), so only a clause that names a place counts.
  const actions = sentences
    .flatMap(findActions)
    .filter(
      (action) =>
        team.shape !== 'router' ||
        (action.isOutside && has(action.words, '^ DET/PRONOUN/each/everything/to/in')),
    );
  const members = team.members.map((member) => member.name).join(', ');
  return toReading({
    name: name ?? inventName(words, team.shape),
    description: `${team.shape === 'router' ? 'Routes to' : `A ${team.shape} of`} ${members}.`,
    sentences,
    team,
    needs: await findNeeds(actions, words, context),
  });
}

async function readOneJob(
  { name, sentences }: Request,
  answered: Sentence[],
  context: ReaderContext,
): Promise<Reading> {
  const answeredJob = await findJob(answered, context.embed);
  if (wantsRouting(sentences) && !answeredJob?.isPlain) return { questions: [WHICH_DESTINATIONS] };

  const needs = await findNeeds(sentences.flatMap(findActions), sentences.flat(), context);
  // What a tool in the user's library does is a job, however little else is said.
  const equipped = sentences.find((sentence) =>
    needs.some(({ verb, isInLibrary }) => isInLibrary && sentence.includes(verb)),
  );
  const job =
    answeredJob ??
    (await findJob(sentences, context.embed)) ??
    (equipped && { sentence: equipped, isPlain: false, isFaint: false });
  if (!job) return { questions: [WHICH_JOB] };
  return toReading({
    name: name ?? inventName(job.sentence, 'single'),
    description: textOf(job.sentence),
    sentences,
    team: {
      shape: 'single',
      members: [],
      shared: sentences,
      assumptions: [],
      doubts: doubtsOf(job, sentences),
    },
    needs,
  });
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
  const words = sentences.flat();
  const mayRoute =
    has(words, 'otherwise/else … SEND … to/with', 'ROLE … ROLE', 'ARROW … ARROW') ||
    sentences.flatMap(findPhrases).filter((phrase) => isProper(phrase) && couldBeAgent(phrase)).length > 1;
  const isForeign =
    words.length > 7 &&
    words.filter((word) => is(word, 'FUNCTION', 'DET', 'PRONOUN', 'JOIN', 'BE', 'DIVIDER')).length <
      words.length / 10;
  return [
    ...(isForeign ? ['The request may not be in English, so it is kept whole as the instruction.'] : []),
    ...(job.isFaint
      ? [`The request is vague. The job is taken to be: "${clip(textOf(job.sentence), 160)}"`]
      : []),
    ...(mayRoute
      ? [`One agent does all of this. For sub-agents, name them: "${WHICH_DESTINATIONS.example}".`]
      : []),
  ];
}
