// What a model answers. The schema that is sent asks for every field; what is read back needs only the
// five of the analysis, and takes a plain text wherever a text says enough.
import * as z from 'zod';
import type { When } from '../../core/agent-config.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { MAX_QUESTIONS, type Question, type RequiredSubAgent } from '../analysis.ts';
import { LITERAL_TESTS } from '../rules.ts';

const text = z.string().trim();
const name = text.refine((value) => /[\p{L}\p{N}]/u.test(value), 'expected a name, but it is empty');
const optionalText = text.catch('');
const optionalTexts = z
  .array(text)
  .overwrite((texts) => texts.filter(Boolean))
  .catch([]);

/** Takes `"x"` for `{ [key]: "x" }`. */
function orPlain<T extends z.ZodType>(key: string, schema: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), schema);
}

/** Reads a missing list as an empty one, and still refuses a faulty one. */
export function orNone<T>(list: z.ZodType<T[]>): z.ZodType<T[]> {
  return z.preprocess((value) => value ?? [], list);
}

const rule = z.object({
  test: z.enum(['none', ...LITERAL_TESTS, 'about', 'otherwise']),
  field: optionalText,
  values: optionalTexts,
});

export const questions = orNone(
  z.array(orPlain('question', z.object({ question: text, options: optionalTexts }))),
);

export const steps = z.preprocess(
  (value) => (typeof value === 'string' ? value.split('\n') : value),
  z
    .array(text)
    .overwrite((lines) => lines.map((line) => line.replace(/^(step )?\d+[.):]\s+/i, '')).filter(Boolean)),
);

export const tools = z.array(orPlain('name', z.object({ name, description: optionalText })));

export const briefSubAgents = z.array(orPlain('name', z.object({ name, description: optionalText })));

export const subAgents = z.array(
  orPlain(
    'name',
    z.object({
      name,
      description: optionalText,
      expected_behavior: optionalText,
      tools: optionalTexts,
      when: rule.catch({ test: 'none', field: '', values: [] }),
    }),
  ),
);

const delegates = z.preprocess((value) => (typeof value === 'string' ? [value] : value), optionalTexts);

export const cases = z
  .array(z.object({ input: text, delegates_to: delegates, calls: optionalTexts }))
  .overwrite((given) => given.filter(({ input }) => input !== ''))
  .catch([]);

/** A model writes in this order, so it says what the job is before it decides whether to ask. */
export const analysisReply = z.object({
  agent_description: text,
  questions,
  agent_name: text,
  shape: z.enum(['single', 'router', 'panel', 'sequence']).catch('single'),
  step_by_step_logic: steps,
  required_tools: tools,
  required_sub_agents: subAgents,
  routes_only: z.boolean().catch(false),
  assumptions: optionalTexts,
  cases,
});

/** A draft that asks need hold nothing else, and a model that no schema binds may name the key its own way. */
export function questionsIn(draft: JsonObject): Question[] {
  const given = Object.entries(draft)
    .flatMap(([key, value]) => (/questions?$/i.test(key) ? value : []))
    .filter((item) => typeof item === 'string' || isObject(item));
  return (questions.safeParse(given).data ?? [])
    .filter(({ question }) => question !== '')
    .slice(0, MAX_QUESTIONS)
    .map(({ question, options }) => (options.length > 1 ? { question, options } : { question }));
}

function toWhen({ test, field, values }: z.output<typeof rule>): When | undefined {
  if (test === 'otherwise') return test;
  if (test === 'none' || values.length === 0) return undefined;
  if (test === 'about') return { about: values };
  return { ...(field && { field }), [test]: values.length === 1 ? values[0] : values };
}

export function toSubAgent({ when, ...rest }: z.output<typeof subAgents>[number]): RequiredSubAgent {
  return { ...rest, when: toWhen(when) };
}
