// The hashes that 0.1.0 stored. They cover its prompts and the layout of its plans, so they are only ever read.
import type { Span } from '../core/events.ts';
import type { HostCall } from '../core/intercept.ts';
import { mapTexts } from '../core/json.ts';
import type { ModelRequest } from '../core/model.ts';
import type { Plan } from '../core/plan.ts';
import type { Redact } from '../core/secrets/redactor.ts';
import type { Workspace } from '../core/workspace.ts';
import { sha256, shortSha256 } from '../system/digest.ts';
import type { Identify } from './calls.ts';
import { VERSION_MARK } from './identity.ts';
import { withoutFolders } from './plans.ts';

const PLAN_KEYS = new Set(
  `kind id name description file model limits outputKey tools remote instruction reads addDate offered prefetch deny
   mcpServers subAgents outputSchema ownFiles members extractors synthesiser skipped quorum concurrency
   timeoutSeconds steps parallel repeat until`.split(/\s+/),
);
const TODAY = /Today's date is \d{4}-\d\d-\d\d/;

interface Redaction {
  redact: Redact;
  stringify: (value: unknown) => string;
}

function requestHash(
  { system, messages, tools, schema }: ModelRequest,
  { redact, stringify }: Redaction,
): string {
  const parts = [
    redact(system.replace(TODAY, '')),
    ...(tools.length > 0 ? [stringify(tools)] : []),
    ...(schema ? [stringify(schema)] : []),
    ...messages.map((message) => (message.role === 'user' ? redact(message.text) : stringify(message))),
  ];
  return shortSha256(parts.map(shortSha256).join(''));
}

/**
 * Gives a model's call the hash that is stored for it, where that stands for the same call. When the run's agents
 * are known to be unchanged, its span says so, however the prompts have been reworded.
 */
export function withOldHashes(
  identify: Identify,
  storedAt: (span: Span) => string | undefined,
  redaction: Redaction,
  isUnchanged: boolean,
): Identify {
  return (call) => {
    const stored = storedAt(call.span);
    if (call.method !== 'callModel' || !stored || stored.startsWith(VERSION_MARK)) return identify(call);
    return isUnchanged || stored === requestHash(call.args[0].request, redaction) ? stored : identify(call);
  };
}

function askedIn(call: HostCall): unknown {
  switch (call.method) {
    // A recording holds no span beside its hash. So whoever rewords a prompt puts the old words back here.
    case 'callModel':
      return call.args[0].request;
    case 'callTool':
    case 'approve':
      return [call.args[0].tool, { ...call.args[0].args, files: undefined }];
    case 'nearness':
      return call.args;
    case 'likeness':
    case 'describeModel':
    case 'listTools':
      return null;
  }
}

export function oldRecordingKey(call: HostCall, take: string, redact: Redact): string {
  const asked = JSON.stringify([take, call.span, mapTexts(askedIn(call), redact)]);
  return `${call.method} ${sha256(asked).slice(0, 24)}`;
}

export function oldPlanHash({ agents }: Plan, { project, home }: Workspace): string {
  const described = Object.values(agents).map((agent) => ({
    ...Object.fromEntries(Object.entries(agent).filter(([key]) => PLAN_KEYS.has(key))),
    tools: agent.tools.map((tool) => (tool.library ? tool : tool.name)),
  }));
  const hash = sha256(JSON.stringify(withoutFolders(described, [home, project])));
  return Buffer.from(hash, 'hex').toString('base64url').slice(0, 22);
}

export function oldConsentHash(agreedTo: unknown): string {
  return sha256(JSON.stringify(agreedTo));
}
