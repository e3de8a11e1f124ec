import { dirname } from 'node:path';
import { isReservedName } from '../catalog/bundled.ts';
import { listAgents } from '../catalog/list.ts';
import type { Embed, Model } from '../core/model.ts';
import { createRedactor, secretsIn } from '../core/secrets.ts';
import type { PlastesContext } from '../plastes/context.ts';
import type { Edited, EditOptions } from '../plastes/edit/edit.ts';
import { generate, type GenerateOptions } from '../plastes/generate.ts';
import type { Generation, NeedsClarification } from '../plastes/result.ts';
import { searchTools } from '../tools/search.ts';
import type { App } from './app.ts';
import type { Session } from './options.ts';
import { tryCases } from './plastes-trial.ts';

async function contextFor(app: App, session: Session, agentFolder?: string): Promise<PlastesContext> {
  const { workspace, models } = app;
  const { signal = new AbortController().signal, ask } = session;
  const tools = app.tools.all(agentFolder);
  const offered = tools.filter(({ structural }) => !structural);
  let model: Promise<Model> | undefined;
  let embedder: Promise<Embed | undefined> | undefined;

  const openModel = (): Promise<Model> => (model ??= models.open([], signal));
  // A capable model picks well from a search by words alone, so it never waits for a download.
  const openEmbedder = (): Promise<Embed | undefined> =>
    (embedder ??= openModel().then(({ traits }) =>
      models.embedder(traits.decides ? 'cached' : 'fetch', signal),
    ));

  return {
    workspace,
    signal,
    ask,
    openModel,
    tools,
    searchTools: async (text, limit) =>
      searchTools(workspace, offered, text, { limit, embed: await openEmbedder() }),
    agents: (await listAgents(workspace)).filter(({ problem }) => !problem),
    isReservedName,
    redact: createRedactor(secretsIn(workspace.env)),
    tryCases: (file) => tryCases(app, file, signal),
  };
}

export async function generateWith(
  app: App,
  request: string,
  options: GenerateOptions & Session = {},
): Promise<Generation> {
  return generate(await contextFor(app, options), request, options);
}

export async function editWith(
  app: App,
  reference: string,
  change: string,
  options: EditOptions & Session,
): Promise<Edited | NeedsClarification> {
  const { path } = await app.resolve(reference);
  const { edit } = await import('../plastes/edit/edit.ts');
  return edit(await contextFor(app, options, dirname(path)), path, change, options);
}
