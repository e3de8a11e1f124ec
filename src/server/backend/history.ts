// The history as callers see it: only the runs of the agents that are served.
import type { RunResult } from '../../core/events.ts';
import { agentOf } from '../../core/plan.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import { compareText } from '../../core/text.ts';
import { countOpenApprovals, listApprovals } from '../../history/approvals.ts';
import { dueRequest } from '../../history/arrivals.ts';
import { DEFAULT_LIST_LIMIT } from '../../history/listing.ts';
import { openCalls, type RunSummary, type StoredRun } from '../../history/records.ts';
import { stopRun } from '../../history/stops.ts';
import { answerCall } from '../../runners/local/decisions.ts';
import type { RunListing, RunState } from '../api-types.ts';
import { shownError } from '../errors.ts';
import { questionOf } from '../runs/story.ts';
import type { RunRequest, Services } from '../services.ts';
import type { ServedAgents } from './agents.ts';
import type { ServerParts } from './parts.ts';

function listingOf(run: RunSummary): RunListing {
  const { run_id, agent, status, started_at, ended_at, input_preview, usage, error_code, follows } = run;
  return { run_id, agent, status, started_at, ended_at, input_preview, usage, error_code, follows };
}

export function servedHistory(
  { history, workspace }: ServerParts,
  agents: ServedAgents,
  redact: Redact,
): Services['history'] {
  const { only } = agents;
  const served = only && [...only];

  async function find(id: string): Promise<StoredRun | undefined> {
    const run = await history.get(id);
    return run && only?.has(run.agent) !== false ? run : undefined;
  }

  async function resultOf({ run_id, result }: StoredRun): Promise<RunResult | undefined> {
    if (!result?.error) return result;
    const waiting = openCalls(await history.approvals(run_id));
    return {
      ...result,
      error: shownError(result.error, redact),
      ...(waiting.length > 0 && { waiting_for: waiting }),
    };
  }

  async function queued(id: string): Promise<RunState | undefined> {
    const request = await history.read(
      (database) => dueRequest(database, id),
      () => undefined,
    );
    const agent = request && (JSON.parse(request) as RunRequest).agent;
    return agent && only?.has(agent) !== false
      ? { run_id: id, agent, status: 'queued', approvals: [] }
      : undefined;
  }

  return {
    async list({ agent, limit = DEFAULT_LIST_LIMIT, ...filter }) {
      const wanted = agent === undefined ? served : await agents.namesOfRuns(agent);
      const names = wanted?.filter((name) => only?.has(name) !== false) ?? [undefined];
      const pages = await Promise.all(names.map((name) => history.list({ ...filter, agent: name, limit })));
      return pages
        .flat()
        .sort((a, b) => compareText(b.started_at, a.started_at))
        .slice(0, limit)
        .map(listingOf);
    },
    async timeline(id) {
      const run = await find(id);
      if (!run) return undefined;
      const { text, attachments } = run.setup.input;
      return {
        ...listingOf(run),
        input: { text, files: attachments.map(({ name }) => name) },
        result: await resultOf(run),
        events: (await history.events(id)).map(({ at, event }) => ({ at, event })),
      };
    },
    servedAs: async (id) => agents.nameAt(agentOf(await history.plan(id)).file),
    async state(id) {
      const run = await find(id);
      if (!run) return queued(id);
      const approvals = (await history.approvals(id)).filter(({ state }) => state === 'open').map(questionOf);
      return { ...(await resultOf(run)), run_id: id, agent: run.agent, status: run.status, approvals };
    },
    approvals: (id) => history.approvals(id),
    waiting: (limit) =>
      history.read(
        (database) => listApprovals(database, 'open', served, limit),
        () => [],
      ),
    countWaiting: () =>
      history.read(
        (database) => countOpenApprovals(database, served),
        () => 0,
      ),
    async endOf(id) {
      const end = (await find(id))?.ended_at;
      return end === undefined ? undefined : Date.parse(end);
    },
    async answer(id, approvalId, decision) {
      const asked = (await find(id)) ? await history.approvals(id) : [];
      const approval = asked.find(({ call, position }) =>
        [call.approval_id, String(position)].includes(approvalId),
      );
      return approval !== undefined && answerCall(history, approval, decision);
    },
    async answered() {
      const calls = await history.read(
        (database) => listApprovals(database, 'answered'),
        () => [],
      );
      const runs = await Promise.all(Array.from(new Set(calls.map(({ run_id }) => run_id)), find));
      return runs.flatMap((run) => (run?.setup.project === workspace.project ? run.run_id : []));
    },
    async stop(id) {
      if (await find(id)) await stopRun(history, id);
    },
  };
}
