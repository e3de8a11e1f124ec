import type { Session } from './context.ts';
import { secretsIn } from '../core/secrets/names.ts';
import { dirname } from 'node:path';
import { isReservedName } from '../resolver/names/bundled.ts';
import { listAgents } from '../resolver/names/list.ts';
import type { Embed, Model } from '../core/model.ts';
import { createRedactor } from '../core/secrets/redactor.ts';
import type { PlastesContext } from './context.ts';
import type { Edited, EditOptions, Proposal } from './edit/edit.ts';
import { generate, type GenerateOptions } from './generate.ts';
import type { PlastesParts } from './parts.ts';
import type { Generation, NeedsClarification } from './result.ts';
import { searchTools } from '../tools/search/search.ts';
import { tryCases } from './trial/try-cases.ts';

async function contextFor(
  parts: PlastesParts,
  session: Session & Pick<GenerateOptions, 'examples'>,
  agentFolder?: string,
): Promise<PlastesContext> {
  const { workspace, models } = parts;
  const { signal = new AbortController().signal, ask } = session;
  const tools = parts.tools.all(agentFolder);
  const offered = tools.filter(({ structural }) => !structural);
  let model: Promise<Model> | undefined;
  let embedder: Promise<Embed | undefined> | undefined;

  const openModel = (): Promise<Model> => (model ??= models.open([], signal));
  // A capable model picks well from a search by words alone, so it never waits for a download.
  const wantsEmbedder = async (): Promise<boolean> =>
    session.examples !== undefined || !(await openModel()).traits.decides;
  const openEmbedder = (): Promise<Embed | undefined> =>
    (embedder ??= wantsEmbedder().then((isWanted) => models.embedder(isWanted ? 'fetch' : 'cached', signal)));
  return {
    workspace,
    signal,
    ask,
    openModel,
    tools,
    searchTools: async (text, limit, among = offered) =>
      searchTools(workspace, among, text, { limit, embed: await openEmbedder() }),
    agents: (await listAgents(workspace)).filter(({ problem }) => !problem),
    isReservedName,
    redact: createRedactor(secretsIn(workspace.env)),
    tryCases: (file, tests) => tryCases(parts, file, signal, tests),
    measure: async (file, examples) =>
      (await import('./from-examples.ts')).measure(parts, file, examples, signal),
  };
}

export async function generateWith(
  parts: PlastesParts,
  request: string,
  options: GenerateOptions & Session = {},
): Promise<Generation> {
  return generate(await contextFor(parts, options), request, options);
}

export async function proposeEdit(
  parts: PlastesParts,
  reference: string,
  change: string,
  options: EditOptions & Session,
): Promise<Proposal | NeedsClarification> {
  const { path } = await parts.resolve(reference);
  const { workOutEdit } = await import('./edit/edit.ts');
  return workOutEdit(await contextFor(parts, options, dirname(path)), path, change, options);
}

export async function applyEdit(parts: PlastesParts, { apply }: Proposal, session: Session): Promise<Edited> {
  return apply(await contextFor(parts, session));
}

/** `confirm` sees the diff before anything is written. False leaves the agent as it is. */
export async function editWith(
  parts: PlastesParts,
  reference: string,
  change: string,
  options: EditOptions & Session & { confirm(diff: string): Promise<boolean> },
): Promise<Edited | NeedsClarification> {
  const proposal = await proposeEdit(parts, reference, change, options);
  if ('questions' in proposal) return proposal;
  if (proposal.diff !== '' && (await options.confirm(proposal.diff)))
    return applyEdit(parts, proposal, options);
  const { apply: _declined, ...shown } = proposal;
  return { status: 'unchanged', ...shown, tests: [] };
}
