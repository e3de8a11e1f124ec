// A recorded answer is given again only to the same question. Questions are kept as hashes, since a
// model's question is the whole conversation. They are hashed with their secrets redacted, because
// that is how a resumed run meets the earlier answers in them.
import type { ModelChoice } from '../core/agent-config.ts';
import type { HostCall } from '../core/intercept.ts';
import type { Message } from '../core/message.ts';
import type { ModelRequest } from '../core/model.ts';
import { sha256 } from '../system/digest.ts';
import type { Redaction } from './redaction.ts';

/** What `add_date` puts in a prompt. A run that is resumed the next day has not changed its question. */
const TODAY = /Today's date is \d{4}-\d\d-\d\d/;

function shortSha256(text: string): string {
  return sha256(text).slice(0, 16);
}

function nameOf(choice: ModelChoice): unknown {
  return typeof choice === 'string' ? choice : [choice.provider, choice.name, choice.context_tokens];
}

/** The members of a panel ask the same one after another, so the last text is worth remembering. */
function rememberingLast(hash: (text: string) => string): (text: string) => string {
  let last: [text: string, hash: string] | undefined;
  return (text) => {
    if (last?.[0] !== text) last = [text, hash(text)];
    return last[1];
  };
}

export function createQuestionHasher(
  { redact, stringify }: Redaction,
  digest: (text: string) => string = shortSha256,
): (call: HostCall) => string {
  const ofSystem = rememberingLast((text) => digest(redact(text.replace(TODAY, ''))));
  const ofUserText = rememberingLast((text) => digest(redact(text)));
  const known = new WeakMap<object, string>();

  /** Each message, list of tools and schema is read once, however many steps it is sent in. */
  function once<Part extends object>(part: Part, hash: (part: Part) => string): string {
    const result = known.get(part) ?? hash(part);
    known.set(part, result);
    return result;
  }
  const ofJson = (value: unknown): string => digest(stringify(value));
  const ofMessage = (message: Message): string =>
    message.role === 'user' ? ofUserText(message.text) : ofJson(message);

  function ofRequest({ system, messages, tools, schema }: ModelRequest): string {
    let parts =
      ofSystem(system) + (tools.length > 0 ? once(tools, ofJson) : '') + (schema ? once(schema, ofJson) : '');
    for (const message of messages) parts += once(message, ofMessage);
    return digest(parts);
  }

  return (call) => {
    switch (call.method) {
      // Which model answers is no part of the question: a run may be resumed on another.
      case 'callModel':
        return ofRequest(call.args[0].request);
      case 'callTool':
      case 'approve':
        return ofJson([call.args[0].tool, call.args[0].args]);
      case 'describeModel':
        return JSON.stringify(call.args[0].map(nameOf));
      case 'listTools':
        return call.args[0];
      case 'nearness':
        return ofJson(call.args);
    }
  };
}
