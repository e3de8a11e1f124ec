import type { ServerParts } from './parts.ts';
import { secretsIn } from '../../core/secrets/names.ts';
import { isPanelOutput } from '../../core/findings.ts';
import { asText } from '../../core/json.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { compareText } from '../../core/text.ts';
import { DEFAULT_LIST_LIMIT } from '../../history/queries.ts';
import type { RunSummary } from '../../history/records.ts';
import { markdownReport } from '../../report/markdown.ts';
import type { AgentDetail, RunListing } from '../api-types.ts';
import type { Services } from '../services.ts';
import { packageVersion } from '../../system/package.ts';
import { servedAgents } from './agents.ts';
import { detailOf, summaryOf } from './describe.ts';
import { createManagement } from './manage.ts';
import { prepareRun, type RunContext } from './prepare-run.ts';
import { Uploads } from './uploads.ts';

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

function historyOf({ history }: ServerParts, only: Set<string> | undefined): Services['history'] {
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
  parts: ServerParts,
  { agents: references, secrets = [], approvals, stopping }: ServeOptions,
  work: (services: Services) => Promise<T>,
): Promise<T> {
  const { workspace } = parts;
  const redact = createRedactor([...secretsIn(workspace.env), ...secrets]);
  const agents = await servedAgents(parts, references);
  const uploads = new Uploads();
  const describe = async (name: string): Promise<AgentDetail> =>
    detailOf(parts, await agents.find(name), redact);
  try {
    return await work({
      info: {
        version: packageVersion(),
        history: parts.history.isOn,
        default_model: parts.models.describeDefault().name,
      },
      reporter: workspace.reporter,
      redact,
      textOf: ({ agent, output }) =>
        isPanelOutput(output) ? markdownReport(agent, output) : asText(output ?? ''),
      agents: async () => Promise.all((await agents.list()).map((agent) => summaryOf(agent, redact))),
      describe,
      prepare: (request) => prepareRun({ parts, agents, uploads, redact, approvals, stopping }, request),
      history: historyOf(parts, agents.only),
      management: agents.only ? undefined : createManagement(parts, describe, redact),
    });
  } finally {
    await uploads.close();
  }
}
