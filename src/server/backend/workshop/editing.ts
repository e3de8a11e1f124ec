// Changes to what an agent does: by hand, by a sentence, and by a corrected route.
import { randomUUID } from 'node:crypto';
import { MusterError } from '../../../core/errors.ts';
import { mapTexts } from '../../../core/json.ts';
import { agentOf } from '../../../core/plan.ts';
import { hideInDiff, type Redact } from '../../../core/secrets/redactor.ts';
import { runNotFound } from '../../../history/queries.ts';
import { readSources, saveSource } from '../../../plastes/edit/by-hand.ts';
import type { Proposal } from '../../../plastes/edit/edit.ts';
import { applyEdit, proposeEdit } from '../../../plastes/session.ts';
import { tryCases } from '../../../plastes/trial/try-cases.ts';
import { displayPath } from '../../../system/files.ts';
import { correctRoute } from '../../../teach/correction.ts';
import type { Workshop } from '../../services.ts';
import type { ServedAgents } from '../agents.ts';
import { reportingTo, type ServerParts } from '../parts.ts';

const MAX_PROPOSALS = 50;

type Editing = Pick<Workshop, 'sources' | 'save' | 'propose' | 'apply' | 'test' | 'correct'>;

export function editing(parts: ServerParts, agents: ServedAgents, redact: Redact): Editing {
  const proposals = new Map<string, Proposal>();
  /** A bundled agent is installed first, so that a change goes to the user's own copy. */
  const mainOf = async (name: string): Promise<string> =>
    (await parts.resolve((await agents.find(name)).name)).path;

  return {
    async sources(name) {
      const { files, diagnostics } = await readSources(parts, await mainOf(name), redact);
      return { files, diagnostics: mapTexts(diagnostics, redact) };
    },
    async save(name, { dry_run: dryRun, ...source }) {
      return mapTexts(await saveSource(parts, await mainOf(name), source, { redact, dryRun }), redact);
    },
    async propose(name, { change, answers }, { reporter, signal }) {
      const proposal = await proposeEdit(reportingTo(parts, reporter), await mainOf(name), change, {
        answers,
        signal,
      });
      if ('questions' in proposal) return { status: proposal.status, questions: proposal.questions };
      const { diff, allow } = proposal;
      if (diff === '') return { status: 'unchanged', allow };
      const id = randomUUID();
      for (const old of [...proposals.keys()].slice(0, -MAX_PROPOSALS)) proposals.delete(old);
      proposals.set(id, proposal);
      return { status: 'proposed', proposal_id: id, diff: hideInDiff(redact(diff)), allow };
    },
    async apply(id, { reporter, signal }) {
      const proposal = proposals.get(id);
      if (!proposal) {
        throw new MusterError('invalid_input', 'That change has been applied, or is no longer kept.', {
          hint: 'Ask for it again.',
        });
      }
      proposals.delete(id);
      const { tools, tests, behaviour } = await applyEdit(reportingTo(parts, reporter), proposal, { signal });
      return mapTexts({ tools, tests, behaviour }, redact);
    },
    async test(name, { reporter, signal }) {
      return mapTexts(
        { tests: await tryCases(reportingTo(parts, reporter), await mainOf(name), signal) },
        redact,
      );
    },
    async correct(id, { to, router }, { reporter, signal }) {
      const run = await parts.history.get(id);
      if (!run) throw runNotFound(id);
      const { file: ran } = agentOf(await parts.history.plan(id));
      const plan = await agents.plan((await agents.nameAt(ran)) ?? run.agent);
      // The history holds every project's runs, and two projects may each have an agent of one name.
      if (ran !== agentOf(plan).file)
        throw new MusterError(
          'usage',
          `That run was of another agent called ${run.agent}, which is not served here.`,
        );
      const agent =
        router === undefined ? agentOf(plan) : Object.values(plan.agents).find(({ name }) => name === router);
      if (agent?.kind !== 'agent') throw new MusterError('usage', 'Only a router has routes to correct.');
      const taught = await correctRoute(reportingTo(parts, reporter), run, agent, { to, signal });
      const { status, before, after, examples } = taught;
      const file = displayPath(parts.workspace.project, examples.file);
      return { status, agent: agent.name, to: taught.to, before, after, examples: { ...examples, file } };
    },
  };
}
