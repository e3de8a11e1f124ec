import { asMessage, parseMessage } from '../../parsers/mail.ts';
import type { Address, Email } from 'postal-mime';
import { MusterError } from '../../core/errors.ts';
import { asText, type JsonObject } from '../../core/json.ts';
import type { ToolContext, ToolRunner } from '../../core/tool.ts';
import { decodeText, isUtf16 } from '../../system/text-file.ts';
import { readTextBytes } from './files.ts';
import { readablePath } from './paths.ts';

function attachedEmail({ attachments }: ToolContext): string | undefined {
  const emails = attachments.filter(({ name }) => /\.eml$/i.test(name));
  const [only, another] = emails.length > 0 ? emails : attachments;
  return another ? undefined : only?.name;
}

async function parse(args: JsonObject, context: ToolContext): Promise<Email> {
  // As a `prefetch` tool, it is given the run's `input`.
  const { path, text, input } = args as { path?: string; text?: string; input?: unknown };
  const name = path || (text ? undefined : attachedEmail(context));
  if (!name) {
    const pasted = text || asText(input);
    if (pasted) return parseMessage(asMessage(pasted));
    throw new MusterError('invalid_input', 'Give the email as text, or the path of an .eml file.');
  }
  const bytes = await readTextBytes(readablePath(name, context), name);
  const decoded = decodeText(bytes);
  // A message that names its own character set is left for the parser to decode.
  const isRaw = !isUtf16(bytes) && /charset=/i.test(decoded);
  return parseMessage(
    isRaw
      ? Buffer.from(asMessage(bytes.toString('latin1').replace(/^\xEF\xBB\xBF/, '')), 'latin1')
      : asMessage(decoded),
  );
}

function formatAddresses(addresses: Address[] = []): string[] {
  return addresses
    .flatMap((entry) => entry.group ?? [entry])
    .map(({ name, address }) => (name && address ? `${name} <${address}>` : name || (address ?? '')));
}

export const readEmail: ToolRunner = async (args, context) => {
  const email = await parse(args, context);
  const body = email.text ?? (await import('./html.ts')).htmlToText(email.html ?? '');
  return {
    from: formatAddresses(email.from && [email.from]).join(', '),
    to: formatAddresses(email.to),
    cc: formatAddresses(email.cc),
    subject: email.subject ?? '',
    date: email.date ?? '',
    attachments: email.attachments.map(({ filename, mimeType }) => filename ?? mimeType),
    body: body.trim(),
  };
};

export const readEmailSubject: ToolRunner = async (args, context) =>
  (await parse(args, context)).subject || 'The email has no subject line.';
