import type { Condition, Expectations, TestCase } from '../core/agent-config.ts';
import type { ExampleCase, Shape } from './analysis.ts';
import { findRole, type Role } from './cast.ts';
import { realNames, type ChosenTool } from './choose-tools.ts';
import { listOf, literalsOf, topicsOf } from './rules.ts';

const MAX_EXAMPLES = 20;
const ADDRESS_FIELD = /^(from|sender|to|recipient|cc|reply-to)$/i;
/** For the fallback: on a subject that few routers have. Nonsense is no use, as it is a little near to every topic. */
const NOTHING_SPECIAL = 'Which planet has the most moons?';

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
  /** The agent's own tools that a run is free to call. */
  callable: ChosenTool[];
}

function toTest(example: ExampleCase, { shape, roles, callable }: CaseParts): TestCase[] {
  const role = shape === 'router' && example.delegates_to ? findRole(roles, example.delegates_to) : undefined;
  if (shape === 'router' && example.delegates_to && !role) return [];
  const calls = realNames(callable, example.calls ?? []);
  const expect: Expectations = {
    ...(role && { delegates_to: role.id }),
    ...(shape === 'sequence' && { delegates_to: roles.map(({ id }) => id) }),
    ...(calls.length > 0 && { calls }),
  };
  return [{ input: example.input, ...(Object.keys(expect).length > 0 && { expect }) }];
}

/** The analysis's own examples, and one more for each of the branches that they miss. */
export function deriveCases(examples: ExampleCase[], parts: CaseParts, branches: Role[]): TestCase[] {
  const given = examples.slice(0, MAX_EXAMPLES).flatMap((example) => toTest(example, parts));
  const derived = branches
    .filter(({ id }) => !given.some(({ expect }) => expect?.delegates_to === id))
    .map((role) => ({ input: inputFor(role, parts.roles), expect: { delegates_to: role.id } }));
  return [...given, ...derived];
}
