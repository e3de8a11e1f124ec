// From what a trigger file says of a source or a target to what runs. Each fault is noted at its key.
import { resolve } from 'node:path';
import { Cron } from 'croner';
import type { TargetConfig, TriggerConfig } from '../../config/schema/triggers.ts';
import type { KeyPath } from '../../config/source.ts';
import { messageOf } from '../../core/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { readTextFile } from '../../system/text-file.ts';
import type { Source, Target } from '../trigger.ts';

const MAX_CERTIFICATE_BYTES = 1024 ** 2;
const STARTTLS_PORT = 143;

/** Paths start at the trigger. */
export interface Site {
  folder: string;
  /** With its variables filled in. One that is missing or empty is a fault. */
  value(text: string, path: KeyPath): string;
  /** The same for what must never be shown. */
  secret(text: string, path: KeyPath): string;
  fail(path: KeyPath, message: string, hint: string): void;
}

function oneOf<Key extends string>(
  site: Site,
  map: Partial<Record<Key, unknown>>,
  keys: Key[],
  path: KeyPath,
): Key | undefined {
  const [first, second] = keys.filter((key) => map[key] !== undefined);
  if (second)
    site.fail(
      [...path, second],
      `\`${first}\` and \`${second}\` cannot stand together.`,
      'Give each an entry of its own.',
    );
  if (!first) site.fail(path, `It has none of ${keys.map((key) => `\`${key}\``).join(', ')}.`, 'Add one.');
  return first;
}

function onlyWith<Key extends string>(
  site: Site,
  map: Partial<Record<Key, unknown>>,
  keys: Key[],
  owner: string,
  path: KeyPath,
): void {
  for (const key of keys.filter((one) => map[one] !== undefined))
    site.fail([...path, key], `\`${key}\` goes only with \`${owner}\`.`, 'Delete it.');
}

function mailboxOf(site: Site, imap: NonNullable<TriggerConfig['imap']>): Source {
  const value = (key: keyof typeof imap, fallback = ''): string =>
    site.value(imap[key] ?? fallback, ['imap', key]);
  const [, host = '', portInHost] = /^(.*?)(?:(?<!:[^\]]*):(\d+))?$/s.exec(value('host')) ?? [];
  if (/[\s/@]/.test(host))
    site.fail(['imap', 'host'], 'This is not the name of a host.', 'Write it like imap.example.com.');
  const port = Number(value('port', portInHost ?? (imap.tls === 'starttls' ? String(STARTTLS_PORT) : '993')));
  if (!Number.isInteger(port) || port < 1 || port > 65_535)
    site.fail(['imap', 'port'], 'This is not a port.', 'Give a number from 1 to 65535, usually 993.');
  const caFile = imap.ca && resolve(site.folder, value('ca'));
  const hasCa = caFile !== undefined && statIfPresent(caFile)?.isFile();
  if (caFile && !hasCa)
    site.fail(['imap', 'ca'], `There is no file ${caFile}.`, 'Give its path from the trigger file.');
  return {
    kind: 'imap',
    host: host.replace(/^\[(.*)\]$/, '$1'),
    port,
    tls: imap.tls ?? (port === STARTTLS_PORT ? 'starttls' : 'implicit'),
    ca: hasCa ? readTextFile(caFile, MAX_CERTIFICATE_BYTES) : undefined,
    user: value('user'),
    password: site.secret(imap.password, ['imap', 'password']),
    mailbox: value('mailbox', 'INBOX'),
  };
}

function scheduleOf(site: Site, { schedule = '', timezone: zone = 'UTC', input }: TriggerConfig): Source {
  const [cron, timezone] = [site.value(schedule, ['schedule']), site.value(zone, ['timezone'])];
  const example = 'Write minute, hour, day, month and weekday, such as "0 8 * * 1-5".';
  try {
    if (cron && !new Cron(cron).nextRun()) site.fail(['schedule'], 'This time never comes.', example);
  } catch (error) {
    site.fail(
      ['schedule'],
      `This is not a cron pattern: ${messageOf(error).replace(/^CronPattern: /, '')}`,
      example,
    );
  }
  try {
    if (timezone) Intl.DateTimeFormat('en', { timeZone: timezone });
  } catch {
    site.fail(
      ['timezone'],
      `There is no time zone ${timezone}.`,
      'Give one such as Europe/Berlin, America/New_York or UTC.',
    );
  }
  if (input === undefined)
    site.fail(
      ['schedule'],
      'A schedule needs `input`.',
      'Add the prompt that the agent is to get each time.',
    );
  return { kind: 'schedule', cron, timezone, input: input ?? '' };
}

export function sourceOf(site: Site, config: TriggerConfig): Source | undefined {
  const { imap, webhook } = config;
  const kind = oneOf(site, config, ['imap', 'webhook', 'schedule'], []);
  if (kind === 'schedule') return scheduleOf(site, config);
  onlyWith(site, config, ['timezone', 'input'], 'schedule', []);
  if (imap) return mailboxOf(site, imap);
  return (
    webhook && { kind: 'webhook', ...webhook, secret: site.secret(webhook.secret, ['webhook', 'secret']) }
  );
}

function addressOf(site: Site, written: string, path: KeyPath): string {
  const url = site.secret(written, path);
  if (url && !(URL.canParse(url) && /^https?:\/\//i.test(url)))
    site.fail(
      path,
      'This is not an http:// or https:// address.',
      'Write it in full, such as https://example.com/path.',
    );
  return url;
}

export function publicUrlOf(site: Site, written: string | undefined): string | undefined {
  const filled = written === undefined ? '' : site.value(written, ['public_url']);
  if (!filled) return undefined;
  const url = URL.canParse(filled) ? new URL(filled) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname)
    return url.href.replace(/\/+$/, '');
  site.fail(
    ['public_url'],
    'This is not a plain http:// or https:// address.',
    'Write it like https://muster.example.com.',
  );
  return undefined;
}

function targetOf(site: Site, config: TargetConfig, path: KeyPath, id: string): Target[] {
  const { url, secret, headers = {}, slack, file } = config;
  if (!oneOf(site, config, ['url', 'slack', 'file'], path)) return [];
  if (url !== undefined) {
    const filled = Object.entries(headers).map(
      ([name, value]) => [name, site.secret(value, [...path, 'headers', name])] as const,
    );
    const signing = secret && site.secret(secret, [...path, 'secret']);
    return [
      {
        id,
        kind: 'url',
        url: addressOf(site, url, [...path, 'url']),
        secret: signing,
        headers: Object.fromEntries(filled),
      },
    ];
  }
  onlyWith(site, config, ['secret', 'headers'], 'url', path);
  if (slack !== undefined) return [{ id, kind: 'slack', url: addressOf(site, slack, [...path, 'slack']) }];
  const destination = resolve(site.folder, site.value(file ?? '', [...path, 'file']));
  if (statIfPresent(destination)?.isDirectory())
    site.fail([...path, 'file'], `${destination} is a folder.`, 'Name a file, such as results.jsonl.');
  return [{ id, kind: 'file', path: destination }];
}

export function targetsOf(site: Site, { deliver = [] }: TriggerConfig): Target[] {
  const kinds = deliver.map(({ url, slack }) => (url ? 'url' : slack ? 'slack' : 'file'));
  return deliver.flatMap((config, index) => {
    const number = kinds.slice(0, index + 1).filter((kind) => kind === kinds[index]).length;
    return targetOf(site, config, ['deliver', index], `${kinds[index]} ${number}`);
  });
}
