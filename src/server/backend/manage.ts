import { reportingTo, type ServerParts } from './parts.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import { mapTexts } from '../../core/json.ts';
import { isAgentName } from '../../resolver/names/reference.ts';
import { MusterError } from '../../core/errors.ts';
import type { AgentDetail } from '../api-types.ts';
import { publicError } from '../errors.ts';
import type { Management } from '../services.ts';

const MAX_HITS = 50;

function onlyAName(text: string): string {
  if (isAgentName(text)) return text;
  throw new MusterError('invalid_input', "That is not an agent's name.", {
    hint: 'A name has letters, digits, - and _. A path is never accepted.',
  });
}

export function createManagement(
  parts: ServerParts,
  describe: (name: string) => Promise<AgentDetail>,
  redact: Redact,
): Management {
  const { workspace } = parts;
  return {
    async search(text, signal) {
      const { searchAgents } = await import('../../resolver/registries/search.ts');
      const { failures, ...found } = await searchAgents(workspace, text, { limit: MAX_HITS, signal });
      return { ...found, failures: failures.map((failure) => publicError(failure, redact)) };
    },
    async install({ name: request, registry: from, replace = false }) {
      onlyAName(request.replace(/@.*/s, ''));
      const { installAgents } = await import('../../resolver/installs/install.ts');
      const [installed] = await installAgents(workspace, [request], {
        registry: from,
        mayReplace: async () => replace,
      });
      if (!installed) throw new MusterError('internal', `Installing ${request} gave no result.`);
      const { name, version, registry, status } = installed;
      return { name, version, registry, status };
    },
    async update({ name, dry_run: dryRun, on_conflict: onConflict, to, hash }) {
      if (name === undefined && (to ?? hash) !== undefined)
        throw new MusterError('invalid_input', '`to` and `hash` are those of one agent.', {
          hint: 'Give its `name`.',
        });
      const { updateAgents } = await import('../../resolver/installs/update.ts');
      const names = name === undefined ? [] : [onlyAName(name)];
      const results = await updateAgents(workspace, names, {
        dryRun,
        onConflict,
        to,
        hash,
        check: (file) => parts.check(file),
      });
      return {
        agents: results.map(({ error, ...result }) => ({
          ...mapTexts(result, redact),
          error: error && publicError(error, redact),
        })),
      };
    },
    async generate({ request, ...options }, { reporter, signal }) {
      const { generateWith } = await import('../../plastes/session.ts');
      const result = await generateWith(reportingTo(parts, reporter), request, {
        ...options,
        freeName: true,
        signal,
      });
      if (result.status === 'needs_clarification') return result;
      const { status, analysed_by, name, name_taken, tools, tests, example, reused } = result;
      const outcome = mapTexts(
        { status, analysed_by, name, name_taken, tools, tests, example, reused },
        redact,
      );
      const assumptions = result.analysis.assumptions.map(redact);
      return { ...outcome, assumptions, agent: await describe(name) };
    },
  };
}
