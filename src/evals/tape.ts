import { createHash } from 'node:crypto';
import { MusterError } from '../core/errors.ts';
import type { Host } from '../core/host.ts';
import { interceptHost, type HostCall } from '../core/intercept.ts';
import { asText, isObject, tryParseJson } from '../core/json.ts';
import { mapTexts } from '../core/secrets.ts';

const FORMAT = 1;
const RECORD_AGAIN = 'Record it again with `muster test <agent> --record <file>`.';

/** The answers of models and tools, each under a hash of its question. */
export interface Tape {
  format: typeof FORMAT;
  /** Stands for the present in both modes, so that a prompt which holds the date stays the same. */
  recorded_at: number;
  answers: Record<string, unknown>;
}

type Redact = (text: string) => string;

/** All that decides a call's answer, and nothing that differs from one machine to the next, such as paths. */
function questionOf(call: HostCall): unknown {
  switch (call.method) {
    case 'callModel':
      return call.args[0].request;
    case 'callTool':
    case 'approve':
      return [call.args[0].tool, { ...call.args[0].args, files: undefined }];
    case 'nearness':
      return call.args;
    case 'describeModel':
    case 'listTools':
      return null;
  }
}

function keyOf(call: HostCall, take: string, redact: Redact): string {
  const question = JSON.stringify([take, call.span, mapTexts(questionOf(call), redact)]);
  return `${call.method} ${createHash('sha256').update(question).digest('hex').slice(0, 24)}`;
}

export function blankTape(): Tape {
  return { format: FORMAT, recorded_at: Date.now(), answers: {} };
}

export function parseTape(text: string, file: string): Tape {
  const value = tryParseJson(text);
  if (isObject(value) && value.format === FORMAT && isObject(value.answers)) return value as unknown as Tape;
  const isNewer = isObject(value) && Number(asText(value.format)) > FORMAT;
  throw new MusterError(
    'invalid_file',
    `${file} ${isNewer ? 'was recorded by a newer Muster' : 'is not a recording'}.`,
    {
      place: { file },
      hint: isNewer ? 'Upgrade Muster.' : RECORD_AGAIN,
    },
  );
}

export function recordingHost(host: Host, take: string, tape: Tape, redact: Redact): Host {
  const recording = interceptHost(host, async (call, proceed) => {
    const answer = await proceed();
    tape.answers[keyOf(call, take, redact)] = mapTexts(answer, redact);
    return answer;
  });
  return { ...recording, now: () => tape.recorded_at };
}

export function replayingHost(host: Host, take: string, tape: Tape, redact: Redact): Host {
  const replaying = interceptHost(host, async (call) => {
    const answer = tape.answers[keyOf(call, take, redact)];
    if (answer !== undefined) return answer;
    const message = `The recording has no answer at ${call.span}: the agent or the case has changed.`;
    throw new MusterError('replay_diverged', message, { hint: RECORD_AGAIN });
  });
  return { ...replaying, now: () => tape.recorded_at };
}
