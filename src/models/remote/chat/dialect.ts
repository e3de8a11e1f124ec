// The settings on which Chat Completions servers disagree. A model's name is only a first guess, since
// Azure's deployments and gateways' aliases may be called anything. A refusal settles it.
import { isBadRequest } from '../failure.ts';

export interface Dialect {
  /** OpenAI's reasoning models refuse `max_tokens`, and many other servers know nothing else. */
  limitField: 'max_tokens' | 'max_completion_tokens';
  takesTemperature: boolean;
  takesStreamOptions: boolean;
}

const REASONING_MODEL = /^(o\d|gpt-[5-9])/;
const UNSUPPORTED = /unsupported|not support|deprecated|not permitted|not allowed|unrecognized|unknown/i;

export function likelyDialect(model: string): Dialect {
  return {
    limitField: REASONING_MODEL.test(model) ? 'max_completion_tokens' : 'max_tokens',
    takesTemperature: true,
    takesStreamOptions: true,
  };
}

/** What to change after this error, if it refuses a setting. No change undoes another, so they run out. */
export function changeAfter(error: unknown, sent: Dialect): Partial<Dialect> | undefined {
  if (!isBadRequest(error) || !UNSUPPORTED.test(error.message)) return undefined;
  const names = (field: string): boolean => error.message.includes(field);
  if (sent.limitField === 'max_tokens' && names('max_completion_tokens'))
    return { limitField: 'max_completion_tokens' };
  if (sent.takesTemperature && names('temperature')) return { takesTemperature: false };
  if (sent.takesStreamOptions && names('stream_options')) return { takesStreamOptions: false };
  return undefined;
}
