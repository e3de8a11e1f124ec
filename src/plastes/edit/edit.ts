import { exampleFileText, readExampleFile } from '../../examples/file.ts';
import { labelsOf } from '../../examples/labels.ts';
import { declareVariables, onlyNew } from '../variables/declare.ts';
import { findVariables } from '../variables/find.ts';
import { retireVariables } from '../variables/retire.ts';
import { readVariables } from '../variables/read.ts';
import {
  diffOf,
  readOriginal,
  readText,
  rewritten,
  writeChanges,
  type Original,
  type TextFile,
} from './agent-text.ts';
import { withLimits } from './limits.ts';
import { doersOf, isAboutManner, subAgentToChange } from './target.ts';
import { dirname, join, resolve } from 'node:path';
import { agentToYaml } from '../../config/write.ts';
import type { AgentConfig } from '../../core/agent-config.ts';
import { MusterError } from '../../core/errors.ts';
import { displayPath, statIfPresent } from '../../system/files.ts';
import { openBrief } from '../brief.ts';
import { newEntries, statusesOf } from '../choose-tools.ts';
import { wordsOf, type PlastesContext, type TriedCase } from '../context.ts';
import type { Design } from '../design.ts';
import { createAsker } from '../model/ask.ts';
import { partsOf, type Created, type NeedsClarification } from '../result.ts';
import { untilClear } from '../understand.ts';
import { addEntries, assertValid, type Files } from '../write.ts';
import { topicsOf } from '../rules.ts';
import { propose, type Change } from './propose.ts';
import { revise } from './revise.ts';
import { behaviourOf, withWitness, type Behaviour, type Witnessed } from './witness.ts';

export interface EditOptions {
  answers?: string[];
  /** False skips running the agent's tests. */
  test?: boolean;
}

export interface Edited {
  status: 'edited' | 'unchanged';
  name: string;
  diff: string;
  /** The files that the diff covers. */
  files: string[];
  tools: Created['tools'];
  tests: TriedCase[];
  /** The rules to run it with, when the change leaves some calls to the agent. */
  allow?: string[];
  /** `changed` when a case that failed before the edit passes now. Absent when none was tried. */
  behaviour?: Behaviour;
}

/** A change that has been worked out, and not yet made. */
export interface Proposal extends Omit<Edited, 'status' | 'tests' | 'behaviour'> {
  /** Writes the files, and runs the agent's tests. The context may be a later one. */
  apply: (context: PlastesContext) => Promise<Edited>;
}

interface Revision {
  original: Original;
  design: Design;
  /** The texts of files that its cases need, by name. */
  samples?: Record<string, string>;
  heir?: Change['heir'];
}

function warnOfLostRules({ workspace }: PlastesContext, before: AgentConfig, after: AgentConfig): void {
  const ruled = partsOf(before).filter(({ when }) => when);
  for (const { name, when } of partsOf(after)) {
    if (!when && ruled.some((part) => part.name === name))
      workspace.reporter.warn(
        `${name} loses its \`when\` rule, which would take inputs past this change. The model chooses instead.`,
      );
  }
}

function warnOfExamples({ workspace }: PlastesContext, agent: AgentConfig, { subAgents }: Change): void {
  if ('examples' in agent && subAgents.some(({ when }) => topicsOf(when).length > 0))
    workspace.reporter.warn(
      `A message that is like one in ${agent.examples} still goes by that example's label. Relabel those rows, or use \`muster teach\`.`,
    );
}

/** A sub-agent that goes takes its examples along, or leaves them to its heir, since a label must name one. */
async function remainingExamples({
  original: { config, file },
  design,
  heir,
}: Revision): Promise<[TextFile, string] | undefined> {
  const names = partsOf(design.main).map(({ name }) => name);
  if (
    !('examples' in config) ||
    !config.examples ||
    partsOf(config).every(({ name }) => names.includes(name))
  )
    return undefined;
  const path = resolve(dirname(file), config.examples);
  const { columns, rows } = await readExampleFile(path, labelsOf(partsOf(config)));
  if (rows.every(({ label }) => names.includes(label))) return undefined;
  const kept = rows.flatMap((row) => (names.includes(row.label) ? row : heir ? { ...row, label: heir } : []));
  return [readText(path), exampleFileText({ columns, rows: kept })];
}

async function offer(
  context: PlastesContext,
  revisions: [Revision, ...Revision[]],
  { test, allow, witnessed }: EditOptions & { allow?: string[]; witnessed?: Witnessed },
): Promise<Proposal> {
  const [first] = revisions;
  const originals: TextFile[] = revisions.map(({ original }) => original);
  const files: Files = {};
  for (const { original, design } of revisions) {
    Object.assign(files, rewritten(original, design.main));
    for (const [name, other] of Object.entries(design.others))
      files[join(dirname(original.file), name)] = agentToYaml(other);
  }
  await assertValid(files);
  for (const [name, text] of Object.entries(first.samples ?? {})) {
    const path = join(dirname(first.original.file), name);
    if (!statIfPresent(path)) files[path] = text;
  }
  const [examples, text = ''] = (await remainingExamples(first)) ?? [];
  if (examples) {
    originals.unshift(examples);
    files[examples.file] = text;
  }

  const diff = diffOf(context.workspace.cwd, originals, files);
  const name = revisions.map(({ original }) => original.config.name).join(', ');
  const result = { name, diff, files: Object.keys(files), tools: statusesOf(first.design.tools), allow };
  return {
    ...result,
    async apply({ signal, workspace, tryCases }) {
      signal.throwIfAborted();
      await writeChanges(originals, files, {
        meanwhile: () => addEntries(workspace, newEntries(first.design.tools)),
      });
      const tests =
        test !== false && first.design.main.tests?.length ? await tryCases(first.original.file) : [];
      return { status: 'edited', ...result, tests, behaviour: witnessed && behaviourOf(witnessed, tests) };
    },
  };
}

/** Has a model work out the change that the user asks for, in the file that it is about. */
export async function workOutEdit(
  context: PlastesContext,
  path: string,
  request: string,
  options: EditOptions,
): Promise<Proposal | NeedsClarification> {
  const { reporter, cwd } = context.workspace;
  const first = openBrief(context, request, options.answers);
  const given = await readOriginal(path);
  const limited = withLimits(given.config, wordsOf(first), context.tools);
  if (limited)
    return offer(context, [{ original: given, design: limited.design }], {
      ...options,
      allow: limited.allow,
    });
  const model = await context.openModel();
  if (!model.traits.decides) {
    throw new MusterError(
      'model_incapable',
      `${model.traits.name} cannot change an agent; nothing was written.`,
      {
        remedy: { action: 'capable_model', note: `You can change ${displayPath(cwd, path)} by hand.` },
      },
    );
  }

  reporter.note(`Working out the change with ${model.traits.name}`);
  const { ask, usage } = createAsker(model, context.signal);
  const isManner = await isAboutManner(ask, given.config, wordsOf(first));
  const subAgent = isManner ? subAgentToChange(given.config, path, wordsOf(first)) : undefined;
  const named = subAgent ? await readOriginal(subAgent) : given;
  const proposal = await untilClear(context, first, (brief) =>
    propose({
      ask,
      agent: named.config,
      words: wordsOf(brief),
      isManner,
      lastAnswer: brief.answers.at(-1)?.answer,
      searchTools: context.searchTools,
    }),
  );
  if ('questions' in proposal)
    return {
      status: 'needs_clarification',
      questions: proposal.questions,
      analysed_by: model.traits.name,
      usage,
    };

  const { change } = proposal;
  const words = wordsOf(proposal.brief);
  const [original = named, ...others] = await Promise.all(
    doersOf(named.config, named.file, change, words).map(readOriginal),
  );
  const revisionOf = (one: Original): Revision => ({
    original: one,
    design: revise(context, { agent: one.config, file: one.file, words }, change),
    heir: change.heir,
  });
  const revision = revisionOf(original);
  const variables = readVariables(words).length > 0 ? await findVariables(words, ask) : undefined;
  if (variables) revision.samples = declareVariables(revision.design, onlyNew(variables, original.config));
  revision.design.main = retireVariables(revision.design.main, words);
  warnOfLostRules(context, original.config, revision.design.main);
  warnOfExamples(context, original.config, change);
  const isRemoval = change.removedSubAgents.length + change.removedTools.length > 0;
  const isTried =
    options.test !== false && !isRemoval && Object.keys(rewritten(original, revision.design.main)).length > 0;
  const witnessed = isTried ? await withWitness(context, ask, { ...revision, words }) : undefined;

  return offer(
    context,
    [{ ...revision, design: (witnessed ?? revision).design }, ...others.map(revisionOf)],
    { ...options, witnessed },
  );
}
