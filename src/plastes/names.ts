// Names come from users and models. Those made here hold only letters, digits, - and _, so none steers a path.

const MAX_NAME_LENGTH = 48;
/** Windows cannot make a file or folder of these names. */
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)$/i;
const VALID_NAME = /^[a-z\d][\w-]{0,47}$/i;
const ROLE_SUFFIX = /(-(sub-agent|agent|department|dept|team))+$/;

/** Lower-case words of any script, without accents. Punctuation and `camelCase` both part them. */
function splitWords(text: string): string[] {
  const plain = text
    .replace(/(\p{Ll}{2})(\p{Lu})/gu, '$1 $2')
    .normalize('NFKD')
    .replace(/\p{M}|(?<=\p{L})['’](?=s\b)/gu, '');
  return plain.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** For comparing names that differ only in case and separators. */
export function fold(text: string): string {
  return splitWords(text).join('');
}

/** Empty when the text has no Latin letter or digit. */
function slug(text: string): string {
  const words = splitWords(text).map((word) => word.replace(/[^a-z0-9]/g, ''));
  const whole = words.filter(Boolean).join('-');
  if (whole.length <= MAX_NAME_LENGTH) return whole;
  return whole
    .slice(0, MAX_NAME_LENGTH + 1)
    .replace(/-[^-]*$/, '')
    .slice(0, MAX_NAME_LENGTH);
}

/** With `asGiven`, a text that is already a valid name keeps its capitals and underscores. */
export function agentName(text: string, asGiven = false): string {
  const name = asGiven && VALID_NAME.test(text) ? text : slug(text) || 'new-agent';
  return DEVICE_NAME.test(name) ? `${name}-agent` : name;
}

/** `the Billing department` gives `billing`. */
export function bareName(text: string): string {
  return slug(text).replace(/^the-/, '').replace(ROLE_SUFFIX, '');
}

/** `the Billing department` gives `billing-agent`. */
export function subAgentName(text: string): string {
  return `${bareName(text) || 'sub'}-agent`;
}

export function subAgentFile(name: string): string {
  return `${name.replaceAll('-', '_')}.yaml`;
}

export function toolName(text: string): string {
  const name = slug(text).replaceAll('-', '_');
  return /^[a-z]/.test(name) ? name : `tool_${name}`.replace(/_$/, '');
}

/** The name, or the first of `name-2`, `name-3` and so on that is free. */
export function firstFree(name: string, isTaken: (name: string) => boolean, separator = '-'): string {
  let free = name;
  for (let count = 2; isTaken(free); count++) free = `${name}${separator}${count}`;
  return free;
}

/** Whether two texts name one sub-agent, as `Billing` and `billing_agent` do. */
export function isSameAgent(a: string, b: string): boolean {
  return fold(a) === fold(b) || (bareName(a) !== '' && fold(bareName(a)) === fold(bareName(b)));
}

/** Whether a text holds a name as whole words, whatever the case and separators. */
export function mentions(text: string, name: string): boolean {
  const words = splitWords(name).join(' ');
  return words !== '' && ` ${splitWords(text).join(' ')} `.includes(` ${words} `);
}

/** A name as words for a sentence: `general_support` gives `general support`. */
export function spoken(name: string): string {
  return name.replace(/[-_]+/g, ' ').trim();
}
