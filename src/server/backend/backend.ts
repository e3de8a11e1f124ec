import { servedHistory } from './history.ts';
import type { ServerParts } from './parts.ts';
import { secretsIn } from '../../core/secrets/names.ts';
import { isPanelOutput } from '../../core/findings.ts';
import { asText } from '../../core/json.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { markdownReport } from '../../report/markdown.ts';
import type { AgentDetail } from '../api-types.ts';
import type { Services, Workshop } from '../services.ts';
import { packageVersion } from '../../system/package.ts';
import { servedAgents } from './agents.ts';
import { detailOf, summaryOf } from './describe.ts';
import { createManagement } from './manage.ts';
import { prepareResume, prepareRun, type RunContext } from './prepare-run.ts';
import { Uploads } from './uploads.ts';

export interface ServeOptions extends Pick<RunContext, 'approvals'> {
  /** Names or paths. With none, every agent is served, and more can be installed and generated. */
  agents: string[];
  /** Those of triggers. Callers see their runs, but cannot start them unless they are served too. */
  triggerAgents?: string[];
  /** Beyond those in the environment. */
  secrets?: string[];
}

/** Hands `work` what a server needs. */
export async function usingServices<T>(
  parts: ServerParts,
  { agents: references, triggerAgents = [], secrets = [], approvals }: ServeOptions,
  work: (services: Services) => Promise<T>,
): Promise<T> {
  const { workspace } = parts;
  const redact = createRedactor([...secretsIn(workspace.env), ...secrets]);
  const agents = await servedAgents(parts, references, triggerAgents);
  const uploads = new Uploads(parts.history.isOn ? parts.history.uploads : undefined);
  const context = { parts, agents, uploads, redact, approvals };
  const describe = async (name: string): Promise<AgentDetail> =>
    detailOf(parts, await agents.find(name), redact);
  let workshop: Promise<Workshop> | undefined;
  const openWorkshop = (): Promise<Workshop> =>
    (workshop ??= import('./workshop/workshop.ts').then(({ createWorkshop }) =>
      createWorkshop(parts, agents, redact),
    ));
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
      prepare: (request) => prepareRun(context, request),
      prepareResume: (id) => prepareResume(context, id),
      history: servedHistory(parts, agents, redact),
      explain: async (run, call) =>
        (await import('./explain.ts')).explaining(parts, agents, redact)(run, call),
      management: agents.only ? undefined : createManagement(parts, describe, redact),
      workshop: agents.only ? undefined : openWorkshop,
    });
  } finally {
    await uploads.close();
  }
}
