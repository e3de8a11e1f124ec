import type { Condition, When } from '../core/agent-config.ts';

export const LITERAL_TESTS = ['contains', 'starts_with', 'ends_with'] as const;

export function listOf(value: string | string[] | undefined): string[] {
  return [value ?? []].flat();
}

/** The texts that a rule looks for, letter by letter. */
export function literalsOf(when: When | undefined): string[] {
  return typeof when === 'object' ? LITERAL_TESTS.flatMap((test) => listOf(when[test])) : [];
}

export function isLiteral(when: When | undefined): boolean {
  return literalsOf(when).length > 0;
}

/** A rule that holds when either does. `undefined` when one rule cannot say that. */
export function joinRules(a: When, b: When): When | undefined {
  if (a === 'otherwise' || b === 'otherwise') return 'otherwise';
  if (a.field !== b.field) return undefined;
  const tests = [...LITERAL_TESTS, 'about'] as const;
  const joined = tests.flatMap((test) =>
    b[test] ? [[test, [...new Set([...listOf(a[test]), ...listOf(b[test])])]]] : [],
  );
  return { ...a, ...Object.fromEntries(joined) };
}

export function topicsOf(when: When | undefined): string[] {
  return typeof when === 'object' ? listOf(when.about) : [];
}

function describeCondition(condition: Condition): string {
  const literal = LITERAL_TESTS.filter((test) => condition[test] !== undefined).map((test) => {
    const texts = listOf(condition[test]).map((text) => JSON.stringify(text));
    return `${condition.field ?? 'input'} ${test.replace('_', ' ')} ${texts.join(' or ')}`;
  });
  const topics = topicsOf(condition);
  return [...literal, ...(topics.length > 0 ? [`about ${topics.join(', ')}`] : [])].join('; ');
}

export function describeRule(when: When): string {
  return when === 'otherwise' ? when : describeCondition(when);
}
