// Requests are strict, so a key such as `tools`, `model` or `yes` is refused and not passed over.
// Responses are only described, by their main keys; api-types.ts has them in full.
import * as z from 'zod/mini';
import { LISTED_STATUSES, type ListedStatus } from '../../history/records.ts';
import type { ReportFormat } from '../../report/formats.ts';
import type * as Api from '../api-types.ts';

const MAX_UPLOADS = 500;

const text = z.string();
const someText = z.optional(text);
const flag = z.optional(z.boolean());
export const described = <T extends z.ZodMiniType>(schema: T, description: string): T =>
  schema.check(z.describe(description));

export const upload: z.ZodMiniType<Api.Upload> = z.strictObject({
  name: described(text, 'A relative name, with / between folders.'),
  content: text,
  encoding: z.optional(z.enum(['utf8', 'base64'])),
});

export const uploads: z.ZodMiniType<Api.Upload[]> = z.array(upload).check(z.maxLength(MAX_UPLOADS));

export const startRequest: z.ZodMiniType<Api.StartRequest> = z.strictObject({
  agent: described(text, "An agent's name."),
  input: described(someText, 'The prompt. It may be left out when there are files.'),
  inputs: described(
    z.optional(z.record(text, z.union([text, z.number(), z.boolean()]))),
    "Values for the agent's inputs. That of a file is the name of one of the `files`.",
  ),
  files: z.optional(uploads),
  follows: described(someText, 'The id of the run that was the turn before this one.'),
  wait: described(flag, 'Answer with the result. A call that needs approval then ends it, and waits.'),
});

export const listQuery: z.ZodMiniType<
  Partial<Record<'agent' | 'q' | 'limit' | 'before', string> & { status: ListedStatus }>
> = z.object({
  agent: someText,
  status: z.optional(z.enum(LISTED_STATUSES)),
  q: someText,
  limit: someText,
  before: someText,
});

export const reportQuery: z.ZodMiniType<{ format: ReportFormat }> = z.object({
  format: z.prefault(z.enum(['html', 'md', 'sarif']), 'html'),
});

export const decision: z.ZodMiniType<Api.Decision> = z.strictObject({
  approve: z.boolean(),
  reason: described(someText, 'For the model, with a call that is declined.'),
  redo: described(flag, 'Needed to approve a call that may already have had its effect.'),
});

export const installRequest: z.ZodMiniType<Api.InstallRequest> = z.strictObject({
  name: described(text, 'name or name@range'),
  registry: described(someText, 'The name of an added registry.'),
  replace: described(flag, 'Needed when an agent of that name is installed from another registry.'),
});

export const updateRequest: z.ZodMiniType<Api.UpdateRequest> = z.strictObject({
  name: described(someText, 'Absent means every installed agent.'),
  dry_run: described(flag, 'Give the diff, and change nothing.'),
  on_conflict: z.optional(z.enum(['mine', 'theirs'])),
  to: described(someText, 'The version that a dry run showed.'),
  hash: described(someText, 'Its hash, so that no other content is installed.'),
});

export const generateRequest: z.ZodMiniType<Api.GenerateRequest> = z.strictObject({
  request: described(text, 'What the agent is to do.'),
  answers: described(z.optional(z.array(text)), 'To the questions of earlier attempts.'),
  name: someText,
  test: described(flag, "False skips trying the agent's cases."),
});

const remedy = z.object({
  action: text,
  note: someText,
  run_id: someText,
  approval_id: someText,
  agent: someText,
  server: someText,
});
const error = z.object({ code: text, message: text, hint: someText, remedy: z.optional(remedy) });
const objects = z.array(z.looseObject({}));
const status = z.enum(['queued', 'running', 'completed', 'failed', 'cancelled', 'interrupted']);
const usage = z.optional(z.object({ input_tokens: z.number(), output_tokens: z.number() }));
const agent = {
  name: text,
  description: text,
  kind: someText,
  format: someText,
  source: text,
  problem: someText,
};
const listing = { run_id: text, agent: text, status, started_at: text, input_preview: text, usage };

export const responses = {
  error: z.object({ error }),
  health: z.object({ status: z.enum(['ok', 'degraded']), failing_triggers: z.optional(z.array(text)) }),
  approvals: z.array(
    z.looseObject({ approval_id: text, run_id: text, agent: text, tool: text, arguments: z.looseObject({}) }),
  ),
  explained: z.object({ summary: text, diff: someText, input_preview: someText }),
  attention: z.object({ approvals: z.number(), failing_triggers: z.number(), failed_deliveries: z.number() }),
  triggers: z.array(z.object({ name: text, agent: text, kind: text, problems: z.array(text) })),
  deliveries: z.array(
    z.looseObject({ delivery_id: text, run_id: text, trigger: text, status: text, error: someText }),
  ),
  info: z.looseObject({ version: text, can_manage: z.boolean(), limits: z.record(text, z.number()) }),
  agents: z.array(z.looseObject(agent)),
  agent: z.looseObject({
    ...agent,
    tree: z.optional(z.looseObject({ name: text, kind: text, tools: objects, children: objects })),
    files: z.array(z.object({ name: text, text })),
  }),
  run: z.looseObject({
    run_id: text,
    agent: text,
    status,
    output: z.optional(z.unknown()),
    delegated_to: z.optional(z.array(text)),
    usage,
    cost: z.optional(z.number()),
    error: z.optional(error),
    approvals: z.optional(z.array(z.looseObject({ approval_id: text, kind: z.enum(['tool', 'consent']) }))),
  }),
  runs: z.array(z.looseObject(listing)),
  timeline: z.looseObject({ ...listing, served_as: someText, events: objects }),
  event: z.looseObject({ type: text }),
  search: z.looseObject({
    hits: z.array(z.looseObject({ name: text, description: text })),
    total: z.number(),
  }),
  installed: z.looseObject({ name: text, version: text, status: text }),
  updated: z.object({ agents: z.array(z.looseObject({ name: text, status: text, diff: someText })) }),
  generated: z.looseObject({
    status: z.enum(['created', 'needs_clarification']),
    analysed_by: text,
    name: someText,
    questions: z.optional(objects),
    tools: z.optional(objects),
    tests: z.optional(objects),
  }),
} satisfies Record<string, z.ZodMiniType>;
