import { isPanelOutput } from '../core/findings.ts';
import { asText } from '../core/json.ts';
import { createRedactor, secretsIn } from '../core/secrets.ts';
import { compareText } from '../core/text.ts';
import { DEFAULT_LIST_LIMIT } from '../history/queries.ts';
import type { RunSummary } from '../history/records.ts';
import { markdownReport } from '../report/markdown.ts';
import type { AgentDetail, RunListing } from '../server/api-types.ts';
import type { Services } from '../server/services.ts';
import { packageVersion } from '../system/package.ts';
import type { App } from './app.ts';
import { servedAgents } from './serve-agents.ts';
import { detailOf, summaryOf } from './serve-describe.ts';
import { createManagement } from './serve-manage.ts';
import { prepareRun, type RunContext } from './serve-run.ts';
import { Uploads } from './serve-uploads.ts';

export interface ServeOptions extends Pick<RunContext, 'approvals' | 'stopping'> {
  /** Names or paths. With none, every agent is served, and more can be installed and generated. */
  agents: string[];
  /** Beyond those in the environment. */
  secrets?: string[];
}

function listingOf(run: RunSummary): RunListing {
  const { run_id, agent, status, started_at, ended_at, input_preview, usage, error_code, follows } = run;
  return { run_id, agent, status, started_at, ended_at, input_preview, usage, error_code, follows };
}

function historyOf({ history }: App, only: Set<string> | undefined): Services['history'] {
  return {
    async list({ agent, limit = DEFAULT_LIST_LIMIT, before }) {
      const names = only ? [...only].filter((name) => name === (agent ?? name)) : [agent];
      const pages = await Promise.all(names.map((name) => history.list({ agent: name, limit, before })));
      return pages
        .flat()
        .sort((a, b) => compareText(b.started_at, a.started_at))
        .slice(0, limit)
        .map(listingOf);
    },
    async timeline(id) {
      const run = await history.get(id);
      if (!run || only?.has(run.agent) === false) return undefined;
      const { text, attachments } = run.setup.input;
      return {
        ...listingOf(run),
        input: { text, files: attachments.map(({ name }) => name) },
        result: run.result,
        events: (await history.events(id)).map(({ at, event }) => ({ at, event })),
      };
    },
  };
}

/** Hands `work` what a server needs, and removes the callers' files afterwards. */
export async function usingServices<T>(
  app: App,
  { agents: references, secrets = [], approvals, stopping }: ServeOptions,
  work: (services: Services) => Promise<T>,
): Promise<T> {
  const { workspace } = app;
  const redact = createRedactor([...secretsIn(workspace.env), ...secrets]);
  const agents = await servedAgents(app, references);
  const uploads = new Uploads();
  const describe = async (name: string): Promise<AgentDetail> =>
    detailOf(app, await agents.find(name), redact);
  try {
    return await work({
      info: {
        version: packageVersion(),
        history: app.history.isOn,
        default_model: app.models.describeDefault().name,
      },
      reporter: workspace.reporter,
      redact,
      textOf: ({ agent, output }) =>
        isPanelOutput(output) ? markdownReport(agent, output) : asText(output ?? ''),
      agents: async () => Promise.all((await agents.list()).map((agent) => summaryOf(agent, redact))),
      describe,
      prepare: (request) => prepareRun({ app, agents, uploads, redact, approvals, stopping }, request),
      history: historyOf(app, agents.only),
      management: agents.only ? undefined : createManagement(app, describe, redact),
    });
  } finally {
    await uploads.close();
  }
}
