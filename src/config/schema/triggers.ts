import * as z from 'zod/mini';
import { count, format, name, optional, required, strictMap, text, textMap, texts } from './parts.ts';

const imap = strictMap({
  host: required(text, "The mail server's name."),
  port: optional(text, 'Default: 993.'),
  tls: optional(z.enum(['implicit', 'starttls']), 'Default: starttls on port 143, and implicit on any other.'),
  ca: optional(text, 'A certificate file to trust, for a server with its own authority.'),
  user: required(text, 'The account.'),
  password: required(text, 'Best given as "${VARIABLE}".'),
  mailbox: optional(text, 'Default: INBOX.'),
});

const webhook = strictMap({
  scheme: required(z.enum(['bearer', 'github', 'slack', 'stripe', 'pagerduty', 'standard']), 'How the sender signs.'),
  secret: required(text, 'Best given as "${VARIABLE}".'),
  events: optional(texts, 'The types of event that start a run. `*` matches anything. Absent means all.'),
});

const target = strictMap({
  url: optional(text, 'Gets a POST of the result as JSON.'),
  secret: optional(text, 'With `url`: signs the request by Standard Webhooks.'),
  headers: optional(textMap, 'With `url`: headers for each request.'),
  slack: optional(text, "The address of one of Slack's incoming webhooks."),
  file: optional(text, 'Gets a line of JSON for each result.'),
});

const trigger = strictMap({
  agent: required(text, 'A name, or a path from this file.'),
  imap: optional(imap, 'Starts a run for each mail.'),
  webhook: optional(webhook, 'Starts a run for each POST to /triggers/<name>.'),
  schedule: optional(text, 'Starts a run at the times of a cron pattern.'),
  timezone: optional(text, 'With `schedule`, such as Europe/Berlin. Default: UTC.'),
  input: optional(text, 'With `schedule`: the prompt.'),
  inputs: optional(z.record(name, z.union([text, z.number(), z.boolean()])), "Values for the agent's inputs."),
  allow: optional(texts, 'Rules that approve calls. Any other call that writes waits for a person.'),
  concurrency: optional(count, 'Runs at once. Default: 8.'),
  deliver: optional(z.array(target), 'Where results go, and notices that a run waits.'),
});

export const triggerFileSchema = strictMap({
  format,
  public_url: optional(text, "Where people reach the server, for links to reports. Default: the address that it listens on."),
  triggers: required(z.record(name, trigger), 'The triggers, by name.'),
});

export type TriggerConfig = z.output<typeof trigger>;
export type TargetConfig = z.output<typeof target>;
