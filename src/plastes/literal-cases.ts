// Inputs that meet a literal condition, and that narrowly miss it.
import type { Condition } from '../core/agent-config.ts';
import { listOf, literalsOf } from './rules.ts';
import { sentencesOf } from './sentences.ts';

const ADDRESS_FIELD = /^(from|sender|to|recipient|cc|reply-to)$/i;
const STRANGER = 'someone@elsewhere.test';

/**
 * Where the text must stand. The request's own word counts before the rule's, so that the cases catch a rule
 * which looks in the wrong place.
 */
export function fieldNamedFor(condition: Condition, words: string): string | undefined {
  const [literal = ''] = literalsOf(condition);
  const sentence = sentencesOf(words).find((one) => literal !== '' && one.includes(literal)) ?? '';
  const named = new Set(sentence.toLowerCase().match(/\b(?:subject|sender|from|body|anywhere)\b/g));
  const field = condition.field?.toLowerCase() === 'body' ? undefined : condition.field;
  return named.size === 1 && named.has('subject') && !literal.includes('@') ? 'subject' : field;
}

function header(field: string, value: string): string {
  return `${field.charAt(0).toUpperCase()}${field.slice(1)}: ${value}`;
}

/** A text as a message that has this field. */
export function withField(field: string | undefined, text: string): string {
  const bare = text.replace(/^subject:\s*/i, '');
  if (!field || field.toLowerCase() === 'body') return text;
  return ADDRESS_FIELD.test(field) ? `${header(field, STRANGER)}\n\n${bare}` : header(field, bare);
}

function addressWith(literal: string): string {
  return literal.includes('@')
    ? literal.replace(/^@/, 'someone@').replace(/@$/, '@example.test')
    : `someone@${literal}`;
}

/** `written` is a model's wording, which is used if it has the exact text in its place. */
export function meeting(condition: Condition, words: string, written = ''): string {
  const field = fieldNamedFor(condition, words);
  const [literal = ''] = literalsOf(condition);
  if (field && ADDRESS_FIELD.test(field))
    return `${header(field, addressWith(literal))}\n\n${written}`.trim();
  const text = written.replace(/^subject:\s*/i, '');
  const has = (test: 'includes' | 'startsWith' | 'endsWith', texts?: string | string[]): boolean =>
    listOf(texts).some((one) => text.toLowerCase()[test](one.toLowerCase()));
  const isMet =
    has('includes', condition.contains) ||
    has('startsWith', condition.starts_with) ||
    has('endsWith', condition.ends_with);
  const made = literal === listOf(condition.starts_with)[0] ? `${literal} and so on` : `About ${literal}`;
  return withField(field, isMet ? text : made);
}

/** Another branch's input, with the exact text in the wrong place or a letter short. */
export function missing(condition: Condition, words: string, other: string): string | undefined {
  const literals = literalsOf(condition);
  const [literal = ''] = literals;
  if (fieldNamedFor(condition, words) || condition.contains === undefined)
    return `${other}\n\nI saw ${literal} on your website.`;
  const short = literal.replace(/.$/u, '');
  const input = `${other} (${short})`;
  return short.length > 2 && !literals.some((one) => input.toLowerCase().includes(one.toLowerCase()))
    ? input
    : undefined;
}
