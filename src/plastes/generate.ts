import type { Workspace } from '../core/workspace.ts';
import { listAgents } from '../resolver/names/list.ts';
import { statIfPresent } from '../system/files.ts';
import type { Reading } from './analysis.ts';
import { create } from './create.ts';
import { shareIn } from './model/fidelity.ts';
import { chooseSkills } from './skills.ts';
import { acceptSources, sourcesNamedIn } from './sources/named.ts';
import type { Supply } from './sources/supply.ts';
import { applyLimits } from './unattended/apply-limits.ts';
import { openBrief } from './brief.ts';
import { type Brief, type PlastesContext, wordsOf } from './context.ts';
import { findEarlier } from './earlier.ts';
import { createAsker } from './model/ask.ts';
import { agentName, firstFree } from './names.ts';
import type { Generation } from './result.ts';
import { analyse, READER, untilClear } from './understand.ts';
import { findVariables } from './variables/find.ts';
import { assertFree, folderOf } from './write.ts';

export interface GenerateOptions {
  /** Answers to the questions of an earlier attempt. */
  answers?: string[];
  /** The agent's name, in place of the one in the analysis. */
  name?: string;
  /** Replaces an agent of the same name. */
  force?: boolean;
  /** When the name in the analysis is another agent's, takes the next that is free. */
  freeName?: boolean;
  /** Writes and runs nothing; the result's `contents` holds the files. */
  dryRun?: boolean;
  /** False skips trying the agent's cases. */
  test?: boolean;
  /** A CSV or JSONL file of labelled messages. The agent is then a router, with a sub-agent for each label. */
  examples?: string;
  /** The columns of that file. Default: `input` or `text`, and `label`. */
  column?: string;
  label?: string;
  /** OpenAPI documents and MCP servers, of whose tools the agent gets those that it needs. */
  toolsFrom?: string[];
  /** The API's address, in place of the document's. */
  baseUrl?: string;
  /** For those sources, each as `Name: value`. */
  headers?: string[];
  /** For an MCP server's process, each as `NAME` or `NAME=value`. */
  serverVariables?: string[];
}

function unreserved({ workspace, isReservedName }: PlastesContext, name: string): string {
  if (!isReservedName(name)) return name;
  const other = firstFree(`my-${name}`, isReservedName);
  workspace.reporter.warn(`${name} is the name of a bundled agent, so this one is ${other}.`);
  return other;
}

async function freeLike(workspace: Workspace, wanted: string): Promise<string> {
  const taken = new Set((await listAgents(workspace)).map(({ name }) => name));
  return firstFree(
    wanted,
    (name) => taken.has(name) || statIfPresent(folderOf(workspace, name)) !== undefined,
  );
}

/** The sources that were given, or else those that the request names and the user accepts. */
async function findSupply(
  context: PlastesContext,
  words: string,
  options: GenerateOptions,
): Promise<{ supply?: Supply; left: string[] }> {
  const { toolsFrom = [], baseUrl, headers: header, serverVariables: env } = options;
  const { taken, left } =
    toolsFrom.length > 0
      ? { taken: toolsFrom, left: [] }
      : await acceptSources(context, sourcesNamedIn(words, context));
  if (taken.length === 0) return { left };
  const { openSupply } = await import('./sources/supply.ts');
  return { supply: await openSupply(context, taken, { baseUrl, header, env }), left };
}

/** A source's name would be read as a file to open, or a page to fetch. */
function withoutSources(context: PlastesContext, brief: Brief): Brief {
  const request = sourcesNamedIn(brief.request, context).reduce(
    (text, { typed }) => text.replaceAll(typed, 'the API'),
    brief.request,
  );
  return { ...brief, request };
}

/** Analyse, refine, write, try. A request that is too unclear gets questions, and nothing is written. */
export async function generate(
  given: PlastesContext,
  request: string,
  options: GenerateOptions = {},
): Promise<Generation> {
  const { workspace } = given;
  const brief = openBrief(given, request, options.answers);
  const name = options.name === undefined ? undefined : unreserved(given, agentName(options.name, true));
  if (!options.force && !options.dryRun) {
    const own = given.agents.filter((agent) => agent.source === 'project' && (!name || agent.name === name));
    // With other examples or sources, the same words ask for another agent.
    const earlier = !options.examples && !options.toolsFrom?.length && (await findEarlier(given, brief, own));
    if (earlier) return earlier;
    if (name) await assertFree(workspace, folderOf(workspace, name), false);
  }

  const labelled = options.examples === undefined ? undefined : await import('./from-examples.ts');
  const examples = await labelled?.readLabelled(given, options.examples ?? '', options);
  const { supply, left } = await findSupply(given, wordsOf(brief), options);
  const context = supply?.context ?? given;
  const model = examples ? undefined : await context.openModel();
  const asker = model?.traits.decides ? createAsker(model, context.signal) : undefined;
  const { ask, usage = { input_tokens: 0, output_tokens: 0 } } = asker ?? {};
  const analysedBy = (asker && model?.traits.name) ?? READER;
  workspace.reporter.note(`[1/4] Analysing with ${asker ? analysedBy : 'the reader'}`);

  // The reader goes by words, and `find` is as near to `listOrders` as to `getOrder`. A model tells them apart.
  const forReader = (ask ? given : context).searchTools;
  const reading = await untilClear(context, brief, async (latest): Promise<Reading> => {
    const plain = supply ? withoutSources(context, latest) : latest;
    if (labelled && examples) return labelled.analyseLabelled(context, plain, examples);
    const read = await analyse(context, ask, plain, forReader);
    const isAboutSource =
      'questions' in read &&
      supply?.offered.some(({ description }) => shareIn(plain.request, description) > 0);
    // A source says what a short request leaves out. As an answer, the request is taken at its word.
    return isAboutSource
      ? analyse(context, ask, { request: '', answers: [{ answer: wordsOf(plain) }] }, forReader)
      : read;
  });
  if ('questions' in reading)
    return { status: 'needs_clarification', questions: reading.questions, analysed_by: analysedBy, usage };
  const equipped =
    supply &&
    (await (
      await import('./sources/operations.ts')
    ).withOperations(reading.analysis, wordsOf(reading.brief), supply, ask));
  const { doubts, ...limited } = await applyLimits(
    context,
    ask,
    reading.brief,
    (equipped ?? reading).analysis,
  );
  const offers = left.map(
    (typed) =>
      `To give the agent tools from ${typed}, run this again with --force --tools-from ${JSON.stringify(typed)}.`,
  );
  for (const doubt of [...(reading.doubts ?? []), ...(equipped?.doubts ?? []), ...doubts, ...offers])
    workspace.reporter.warn(doubt);

  const variables = await findVariables(wordsOf(reading.brief), ask);
  const { taken: skills, offered } = await chooseSkills(context, ask, wordsOf(reading.brief));
  if (offered.length > 0)
    workspace.reporter.warn(
      `To give it a skill that may fit, add to its file: skills: [${offered.join(', ')}]`,
    );
  const order = {
    ...reading,
    variables,
    skills,
    ...limited,
    analysedBy,
    usage: { ...usage },
    examples,
    supply,
  };
  const wanted = name ?? unreserved(context, agentName(order.analysis.agent_name));
  const free = options.freeName && !name ? await freeLike(workspace, wanted) : wanted;
  const created = await create(context, ask, order, { ...options, name: free });
  return {
    ...created,
    ...(free !== wanted && { name_taken: wanted }),
    ...(left.length > 0 && { offered_sources: left }),
    ...(offered.length > 0 && { offered_skills: offered }),
  };
}
