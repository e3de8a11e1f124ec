import * as z from 'zod';
import { MusterError } from '../../core/errors.ts';
import { isObject, parseModelJson, type JsonObject, type JsonSchema } from '../../core/json.ts';
import type { Message } from '../../core/message.ts';
import { CAPABLE_MODEL_HINT, type Model, type ModelReply, type ModelRequest } from '../../core/model.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { PlastesContext } from '../context.ts';

const MAX_ATTEMPTS = 4;
/** A draft that can be used is sent back only this often, since code can make up for what is left. */
const MAX_DOUBTED = 2;

/** What is made of a draft. Faults make it useless; doubts are worth another try. */
export type Verdict<T> = { faults: string[] } | { value: T; doubts: string[] };

export interface Assignment<T> {
  system: string;
  user: string;
  reply: z.ZodType;
  judge(draft: JsonObject): Verdict<T>;
}

/** Every property is required and none has a default, which all providers and grammars can enforce. */
function strictSchemaOf(reply: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(reply, {
    override({ jsonSchema }) {
      delete jsonSchema.default;
    },
  });
  return schema;
}

function firstRequest({ system, user, reply }: Omit<Assignment<unknown>, 'judge'>): ModelRequest {
  const schema = strictSchemaOf(reply);
  return {
    system: `${system}\n\nReply with one JSON object and nothing else. Its schema:\n${JSON.stringify(schema)}`,
    messages: [{ role: 'user', text: user }],
    tools: [],
    schema,
  };
}

/** One line for each fault, with its place in the draft. */
export function faultsOf(error: z.ZodError): string[] {
  return error.issues.map(({ path, message }) => {
    const what = message.replace(
      /^Invalid input: expected (\w+), received undefined$/,
      'missing; expected $1',
    );
    return `${z.core.toDotPath(path)}: ${what.replace(/^Invalid input: /, '')}`;
  });
}

function judgeReply<T>({ message, finish }: ModelReply, assignment: Assignment<T>): Verdict<T> {
  if (finish === 'length') return { faults: ['The reply was cut off at the length limit. Be briefer.'] };
  if (finish === 'filtered') return { faults: ["The provider's content filter stopped the reply."] };
  const draft = parseModelJson(message.text);
  if (isObject(draft)) return assignment.judge(draft);
  return { faults: [`The reply is not a JSON object: "${clip(oneLine(message.text), 80)}"`] };
}

function feedback(problems: string[]): Message {
  const list = problems.map((problem) => `- ${problem}`).join('\n');
  const text = `Code checked your reply and found:\n${list}\n\nSend the whole JSON object again with these mended and all else unchanged.`;
  return { role: 'user', text };
}

/** Asks until a draft is sound, telling the model exactly what is wrong with each one that is not. */
export async function converse<T>(
  { workspace, signal }: Pick<PlastesContext, 'workspace' | 'signal'>,
  model: Model,
  assignment: Assignment<T>,
): Promise<T> {
  const first = firstRequest(assignment);
  let request = first;
  let usable: { value: T } | undefined;
  let problems: string[] = [];
  let doubted = 0;

  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    if (attempt > 1) workspace.reporter.note(`  Sending the draft back: ${clip(problems.join(' '), 160)}`);
    const reply = await model.generate(request, () => {}, signal);
    const verdict = judgeReply(reply, assignment);
    if ('value' in verdict) {
      usable = verdict;
      const repeated = verdict.doubts.join() === problems.join();
      if (verdict.doubts.length === 0 || repeated || doubted++ === MAX_DOUBTED) break;
    }
    problems = 'value' in verdict ? verdict.doubts : verdict.faults;
    // Only the latest draft goes back: earlier ones would fill a small context with mistakes to copy.
    const draft = { ...reply.message, text: reply.message.text || '(nothing)', toolCalls: [] };
    request = { ...first, messages: [...first.messages, draft, feedback(problems)] };
  }
  if (usable) return usable.value;
  throw new MusterError(
    'generation_failed',
    `${model.traits.name} gave no usable draft in ${MAX_ATTEMPTS} attempts. The last had these faults: ${problems.join('; ')}`,
    { hint: `Try again, or use a more capable model. ${CAPABLE_MODEL_HINT}` },
  );
}
