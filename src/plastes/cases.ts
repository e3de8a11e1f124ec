import type { Condition, Expectations, TestCase } from '../core/agent-config.ts';
import type { Analysis, ExampleCase, Shape } from './analysis.ts';
import { findRole, type Role } from './cast.ts';
import { realNames, type ChosenTool } from './choose-tools.ts';
import { listOf, literalsOf, topicsOf } from './rules.ts';

const MAX_EXAMPLES = 20;
const ADDRESS_FIELD = /^(from|sender|to|recipient|cc|reply-to)$/i;
/** For the fallback: on a subject that few routers have. Nonsense is no use, as it is a little near to every topic. */
const NOTHING_SPECIAL = 'Which planet has the most moons?';

const ANY_JOB = 'Make up a short example of your input, and do your job on it.';

/** The reader cannot think of an input for a single job. This case expects only that the run ends in an answer. */
export function withFirstCase(analysis: Analysis): Analysis {
  const needsOne = analysis.shape === 'single' && analysis.cases.length === 0;
  return needsOne ? { ...analysis, cases: [{ input: ANY_JOB }] } : analysis;
}

function withField(field: string | undefined, value: string): string {
  if (!field || field.toLowerCase() === 'body') return value;
  return `${field.charAt(0).toUpperCase()}${field.slice(1)}: ${value}`;
}

function meeting(condition: Condition): string {
  const [start] = listOf(condition.starts_with);
  const [literal = ''] = literalsOf(condition);
  if (ADDRESS_FIELD.test(condition.field ?? '')) return literal.replace(/^@/, 'someone@');
  return literal === start ? `${literal} and so on` : `About ${literal}`;
}

/** An input that belongs to a branch, made from the branch's own rule. */
function inputFor(role: Role, roles: Role[]): string {
  const { when } = role;
  if (when === undefined) return `This is my case. ${role.description}`;
  if (when === 'otherwise') {
    const [field] = roles.flatMap((other) => (typeof other.when === 'object' && other.when.field) || []);
    return withField(field, ADDRESS_FIELD.test(field ?? '') ? 'someone@elsewhere.test' : NOTHING_SPECIAL);
  }
  const [topic = role.name] = topicsOf(when);
  return withField(when.field, literalsOf(when).length > 0 ? meeting(when) : `A question on ${topic}`);
}

export interface CaseParts {
  shape: Shape;
  roles: Role[];
  /** The agent's own tools, unless rules leave it no chance to call them. */
  callable: ChosenTool[];
}

/** The names in the files of those that must get an example. `undefined` when it does not say. */
function delegatesOf({ delegates_to }: ExampleCase, { shape, roles }: CaseParts): string[] | undefined {
  if (shape === 'sequence') return roles.map(({ id }) => id);
  if (shape !== 'router' || roles.length === 0 || delegates_to === undefined) return undefined;
  return listOf(delegates_to).map((name) => findRole(roles, name)?.id ?? name);
}

function toTest(example: ExampleCase, parts: CaseParts): TestCase[] {
  const ids = delegatesOf(example, parts);
  if (ids?.some((id) => !parts.roles.some((role) => role.id === id))) return [];
  const calls = realNames(parts.callable, example.calls ?? []);
  const expect: Expectations = {
    ...(ids && { delegates_to: ids.length === 1 ? ids[0] : ids }),
    ...(calls.length > 0 && { calls }),
  };
  return [{ input: example.input, ...(Object.keys(expect).length > 0 && { expect }) }];
}

/** The analysis's own examples, and one more for each of the branches that they miss. */
export function deriveCases(examples: ExampleCase[], parts: CaseParts, branches: Role[]): TestCase[] {
  const given = examples.slice(0, MAX_EXAMPLES).flatMap((example) => toTest(example, parts));
  const derived = branches
    .filter(({ id }) => !given.some(({ expect }) => listOf(expect?.delegates_to).includes(id)))
    .map((role) => ({ input: inputFor(role, parts.roles), expect: { delegates_to: role.id } }));
  return [...given, ...derived];
}
