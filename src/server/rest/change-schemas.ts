// As schemas.ts, for the routes of change-types.ts.
import * as z from 'zod/mini';
import type * as Change from '../change-types.ts';
import { described } from './schemas.ts';

const text = z.string();
const someText = z.optional(text);
const texts = z.array(text);
const flag = z.optional(z.boolean());
const objects = z.array(z.looseObject({}));
const connection = {
  header: described(z.optional(texts), 'Each as `Name: value`.'),
  env: described(z.optional(texts), 'Each as `NAME` or `NAME=value`.'),
};
const WAYS_TO_RUN = ['use', 'command', 'http', 'mcp', 'module'] as const;

export const nothing: z.ZodMiniType<object> = z.strictObject({});

export const saveRequest: z.ZodMiniType<Change.SaveRequest> = z.strictObject({
  name: described(text, "One of the agent's files."),
  text,
  version: described(text, 'That of the file when it was read.'),
  dry_run: described(flag, 'Check the text, and write nothing.'),
});

export const editRequest: z.ZodMiniType<Change.EditRequest> = z.strictObject({
  change: described(text, 'What should be different.'),
  answers: described(z.optional(texts), 'To the questions of earlier attempts.'),
});

export const renameRequest: z.ZodMiniType<Change.RenameRequest> = z.strictObject({
  to: text,
  replace: described(flag, 'First remove the agent that has that name.'),
});

export const removeRequest: z.ZodMiniType<Change.RemoveRequest> = z.strictObject({
  force: described(flag, 'Needed when other agents use it.'),
});

export const restoreRequest: z.ZodMiniType<Change.RestoreRequest> = z.strictObject({
  replace: described(flag, 'First remove the agent that has its name now.'),
});

export const loginRequest: z.ZodMiniType<Change.LoginRequest> = z.strictObject({ server: someText });

export const correctionRequest: z.ZodMiniType<Change.CorrectionRequest> = z.strictObject({
  to: described(text, 'The sub-agent that the message should have gone to.'),
  router: described(someText, "Default: the run's own agent."),
});

export const reviewRequest: z.ZodMiniType<Change.ReviewRequest> = z
  .strictObject({
    use: described(someText, 'A tool that can run, to bind it to.'),
    command: described(someText, 'A command line. {name} stands for an argument.'),
    http: described(someText, 'A URL, or a method and a URL.'),
    mcp: described(someText, "An MCP server's command line or URL."),
    module: described(someText, 'A JavaScript file.'),
    tool: described(someText, 'Its name on the MCP server.'),
    body: described(someText, 'Of the HTTP call.'),
    ...connection,
    read_only: described(flag, 'It changes nothing, so its calls need no approval.'),
    try: described(z.optional(z.record(text, z.unknown())), 'Arguments to run it with, once and for real.'),
    approve: described(flag, 'Let agents run it. Not done when the try fails.'),
  })
  .check(
    z.refine(
      (review) => WAYS_TO_RUN.filter((way) => review[way] !== undefined).length <= 1,
      `Give only one of ${WAYS_TO_RUN.join(', ')}`,
    ),
  );

export const addToolsRequest: z.ZodMiniType<Change.AddToolsRequest> = z.strictObject({
  from: described(text, "An OpenAPI document's file or URL, or an MCP server's command line or URL."),
  base_url: someText,
  ...connection,
});

export const registryRequest: z.ZodMiniType<Change.RegistryRequest> = z.strictObject({
  name: text,
  address: described(text, 'A folder, an HTTP(S) address or a git repository.'),
});

const removed = z.object({ id: text, name: text, removed_at: text });
const tool = z.looseObject({ name: text, ready: z.boolean(), runs: someText, used_by: texts });

export const changed = {
  sources: z.object({ files: z.array(z.object({ name: text, text, version: text })), diagnostics: objects }),
  saved: z.object({ version: someText, diagnostics: objects }),
  proposed: z.looseObject({
    status: z.enum(['proposed', 'unchanged', 'needs_clarification']),
    proposal_id: someText,
    diff: someText,
    questions: z.optional(objects),
  }),
  tested: z.looseObject({ tests: objects }),
  named: z.looseObject({ name: text }),
  removed,
  allRemoved: z.array(removed),
  loggedIn: z.object({ logged_in: texts }),
  corrected: z.looseObject({ status: text, agent: text, to: text, before: z.number(), after: z.number() }),
  tools: z.array(tool),
  reviewed: z.object({
    tool: z.optional(tool),
    result: z.optional(z.object({ text, is_error: z.boolean() })),
  }),
  addedTools: z.looseObject({ added: texts, bound: texts, unset: texts }),
} satisfies Record<string, z.ZodMiniType>;
