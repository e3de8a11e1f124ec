// The requests and responses of the routes that change agents and tools. Types only, as in api-types.ts.
import type { Diagnostic } from '../core/diagnostic.ts';
import type { JsonObject, JsonSchema } from '../core/json.ts';
import type { TestOutcome, Unclear } from './api-types.ts';

export interface Source {
  name: string;
  /** A line that holds a secret has `[redacted]` for it, and keeps the secret if it is sent back unchanged. */
  text: string;
  version: string;
}

/** GET /api/agents/{name}/source. A diagnostic's `file` is the name of a source, or else a path. */
export interface Sources {
  files: Source[];
  diagnostics: Diagnostic[];
}

/** POST /api/agents/{name}/source answers 409 when the file on disk is no longer that `version`. */
export interface SaveRequest extends Source {
  dry_run?: boolean;
}

export interface Saved {
  /** Absent when nothing was written: after a dry run, or because the text has an error. */
  version?: string;
  diagnostics: Diagnostic[];
}

/** POST /api/agents/{name}/edit writes nothing. */
export interface EditRequest {
  change: string;
  answers?: string[];
}

export type Proposed =
  | Unclear
  /** `allow` holds the rules to run it with, when the change leaves some calls to the agent. */
  | { status: 'proposed'; proposal_id: string; diff: string; allow?: string[] }
  | { status: 'unchanged'; allow?: string[] };

/** POST /api/proposals/{id}/apply */
export interface Applied {
  tools: { name: string; status: 'found' | 'needs_review' }[];
  tests: TestOutcome[];
  /** `changed` when a case that failed before passes now. */
  behaviour?: 'changed' | 'unchanged' | 'unknown';
}

/** POST /api/agents/{name}/test */
export interface Tested {
  tests: TestOutcome[];
}

/** POST /api/agents/{name}/rename */
export interface RenameRequest {
  to: string;
  /** First removes the agent that has that name. */
  replace?: boolean;
}

export interface Renamed {
  name: string;
  /** The id of the agent that was removed. */
  replaced?: string;
}

/** POST /api/agents/{name}/remove and /api/removed/{id}/restore. GET /api/removed gives a list of these. */
export interface Removed {
  id: string;
  name: string;
  removed_at: string;
}

/** POST /api/agents/{name}/remove */
export interface RemoveRequest {
  /** Needed when other agents use it. */
  force?: boolean;
}

/** POST /api/agents/{name}/rollback */
export interface RolledBack {
  name: string;
  from?: string;
  to?: string;
}

/** POST /api/agents/{name}/login. As a stream, a step's message is an address for the user to open. */
export interface LoginRequest {
  /** Absent means each of its servers that needs one. */
  server?: string;
}

/** POST /api/runs/{id}/correct */
export interface CorrectionRequest {
  to: string;
  /** Default: the run's own agent. */
  router?: string;
}

export interface Correction {
  status: 'taught' | 'unchanged';
  agent: string;
  to: string;
  examples: { file: string; total: number; added: number; relabelled: number };
  /** The share of its examples that it routes rightly, each held out in turn. */
  before: number;
  after: number;
}

/** GET /api/tools gives a list of these: the libraries' tools that need review, and those that agents use. */
export interface ToolState {
  name: string;
  description: string;
  parameters: JsonSchema;
  ready: boolean;
  read_only: boolean;
  /** Absent until it is bound. */
  runs?: string;
  /** The variables that it needs, and that the server does not have. */
  unset: string[];
  used_by: string[];
  /** Tools that can run, and may do its job. */
  suggestions: { name: string; description: string }[];
}

/** POST /api/tools/{name}/review takes the options of `muster tools review`. */
export interface ReviewRequest {
  use?: string;
  command?: string;
  http?: string;
  mcp?: string;
  module?: string;
  tool?: string;
  body?: string;
  header?: string[];
  env?: string[];
  read_only?: boolean;
  try?: JsonObject;
  approve?: boolean;
}

export interface Reviewed {
  /** Absent when a built-in tool has taken its place. */
  tool?: ToolState;
  result?: { text: string; is_error: boolean };
}

/** POST /api/tools takes the options of `muster tools add`. */
export interface AddToolsRequest {
  from: string;
  base_url?: string;
  header?: string[];
  env?: string[];
}

export interface AddedTools {
  added: string[];
  bound: string[];
  skipped: { name: string; reason: string }[];
  unset: string[];
}

/** POST /api/registries */
export interface RegistryRequest {
  name: string;
  address: string;
}

/** POST /api/removed/{id}/restore */
export interface RestoreRequest {
  replace?: boolean;
}
