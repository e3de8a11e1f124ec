import PostalMime, { type Email } from 'postal-mime';
import { messageOf, MusterError } from '../core/errors.ts';

const KNOWN_HEADER = /^(from|to|cc|subject|date|received|message-id|mime-version|content-type):/im;
const HEADER_LINE = /^([!-9;-~]+:|[ \t]+\S)/;

/** People paste an email with words before it, with no blank line after its headers, or with no headers at all. */
export function asMessage(pasted: string): string {
  const start = pasted.search(KNOWN_HEADER);
  if (start < 0) return `\n${pasted}`;
  const lines = pasted.slice(start).split(/\r?\n/);
  const bodyAt = lines.findIndex((line) => !HEADER_LINE.test(line));
  if (lines[bodyAt]) lines.splice(bodyAt, 0, '');
  return lines.join('\n');
}

export function parseMessage(message: string | Buffer): Promise<Email> {
  return PostalMime.parse(message).catch((error: unknown) => {
    throw new MusterError('invalid_input', `The email cannot be read: ${messageOf(error)}.`);
  });
}
