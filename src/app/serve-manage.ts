import { isAgentName } from '../catalog/reference.ts';
import { MusterError } from '../core/errors.ts';
import { mapTexts } from '../core/secrets.ts';
import type { AgentDetail } from '../server/api-types.ts';
import { publicError } from '../server/errors.ts';
import type { Management } from '../server/services.ts';
import type { App } from './app.ts';

const MAX_HITS = 50;

function onlyAName(text: string): string {
  if (isAgentName(text)) return text;
  throw new MusterError('invalid_input', "That is not an agent's name.", {
    hint: 'A name has letters, digits, - and _. A path is never accepted.',
  });
}

export function createManagement(
  app: App,
  describe: (name: string) => Promise<AgentDetail>,
  redact: (text: string) => string,
): Management {
  const { workspace } = app;
  return {
    async search(text, signal) {
      const { searchAgents } = await import('../catalog/search.ts');
      const { failures, ...found } = await searchAgents(workspace, text, { limit: MAX_HITS, signal });
      return { ...found, failures: failures.map((failure) => publicError(failure, redact)) };
    },
    async install({ name: request, registry: from }) {
      onlyAName(request.replace(/@.*/s, ''));
      const { installAgents } = await import('../catalog/installs/install.ts');
      const [installed] = await installAgents(workspace, [request], { registry: from });
      if (!installed) throw new MusterError('internal', `Installing ${request} gave no result.`);
      const { name, version, registry, status } = installed;
      return { name, version, registry, status };
    },
    async update({ name, dry_run: dryRun, on_conflict: onConflict }) {
      const { updateAgents } = await import('../catalog/installs/update.ts');
      const names = name === undefined ? [] : [onlyAName(name)];
      const results = await updateAgents(workspace, names, { dryRun, onConflict });
      return {
        agents: results.map(({ error, ...result }) => ({
          ...mapTexts(result, redact),
          error: error && publicError(error, redact),
        })),
      };
    },
    async generate({ request, ...options }, reporter, signal) {
      const { generateWith } = await import('./plastes.ts');
      const reporting = { ...app, workspace: { ...workspace, reporter } };
      const result = await generateWith(reporting, request, { ...options, signal });
      if (result.status === 'needs_clarification') return result;
      const { status, analysed_by, name, tools, tests, example, reused } = result;
      const outcome = mapTexts({ status, analysed_by, name, tools, tests, example, reused }, redact);
      const assumptions = result.analysis.assumptions.map(redact);
      return { ...outcome, assumptions, agent: await describe(name) };
    },
  };
}
