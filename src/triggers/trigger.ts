// A trigger as it runs: checked, with its variables filled in.
import type { Values } from '../core/inputs.ts';
import type { JsonObject } from '../core/json.ts';
import type { TriggerKey } from '../history/outbox.ts';
import type { Upload } from '../server/api-types.ts';
import type { Webhook } from '../server/webhooks/receive.ts';

export interface Mailbox {
  host: string;
  port: number;
  tls: 'implicit' | 'starttls';
  /** A certificate to trust, in PEM. */
  ca?: string;
  user: string;
  password: string;
  mailbox: string;
}

export interface Schedule {
  cron: string;
  timezone: string;
  input: string;
}

export type Source =
  | ({ kind: 'imap' } & Mailbox)
  | ({ kind: 'webhook' } & Webhook)
  | ({ kind: 'schedule' } & Schedule);

/** `id` is its kind and its number among those of that kind, such as `url 1`. */
export type Target = { id: string } & (
  | { kind: 'url'; url: string; secret?: string; headers?: Record<string, string> }
  | { kind: 'slack'; url: string }
  | { kind: 'file'; path: string }
);

export interface Trigger extends TriggerKey {
  /** A name, or an absolute path. */
  reference: string;
  /** The name that its runs have. */
  agent: string;
  source: Source;
  allow: string[];
  /** The path of a file is absolute. */
  inputs: Values;
  concurrency: number;
  targets: Target[];
}

export interface TriggerFile {
  path: string;
  triggers: Trigger[];
  secrets: string[];
  /** Where people reach the server, with no slash at its end. */
  publicUrl?: string;
}

export interface Arriving {
  /** The same for the same event, which then starts no second run. */
  key: string;
  input: string;
  files?: Upload[];
  /** Tells a receiver what the run was about. */
  origin: JsonObject;
}

/** What a source is given to work with. */
export interface Intake {
  /** Resolves once it is stored. */
  take(arriving: Arriving): Promise<{ runId: string; isNew: boolean }>;
  /** How far the source has read, which outlasts a restart. */
  readCursor(): Promise<unknown>;
  writeCursor(cursor: unknown): Promise<void>;
  /** With nothing, the source works again. */
  report(problem?: string): void;
  note(message: string): void;
  stopping: AbortSignal;
}
