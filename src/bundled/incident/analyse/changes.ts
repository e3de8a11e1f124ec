import { REDACTED, mayNameSecret } from '../../../core/secrets/names.ts';
import { groupBy, maxBy } from '../collections.ts';
import { UNNAMED, type ServiceNames } from '../store/services.ts';
import type { Commit, Configuration, Telemetry } from '../store/telemetry.ts';
import { spaced, wordsOf } from '../words.ts';
import type { Evidence } from './evidence.ts';
import { topicsOf } from './topics.ts';

/** How risky a change is by itself. None is confident: healthy systems are changed all the time. */
const RISK = { ordinary: 0.08, sensitive: 0.2, drastic: 0.33 };
const HARMLESS_PATH =
  /\.(md|rst|txt|png|svg|css)$|(^|\/)(docs?|tests?|__tests__|\.github)\/|[._](test|spec)\.\w+$/i;
const HARMLESS_MESSAGE = /^(docs?|tests?|style|ci)\b|\b(readme|typos?|changelog|comments?)\b/i;
const TAKES_AWAY =
  /\b(remov|delet|disabl|drop|reduc|lower|decreas|shr[iu]nk|bypass|skip|cut)\w*|\bturn\w* off\b|\bunbounded\b/i;
const UPGRADE = /\b(upgrad\w+|bump\w*|migrat\w+|rewrit\w+|switch\w*)\b/i;
const OFF = /^(0|0s|0ms|false|off|no|none|disabled)$/i;
/** Under this, a pool or a set of workers is too small for most servers. */
const SMALL_POOL = 5;
/** Shorter words are too common to tie a change to a symptom. */
const MIN_TELLING_LENGTH = 6;

/** A change before it is held against the symptoms. */
interface Change extends Pick<Evidence, 'kind' | 'label' | 'quotes' | 'text' | 'excerpt' | 'origin'> {
  risk: number;
  service: string | undefined;
  /** Its words, for matching. */
  about: string;
}

/** Risky changes. One becomes a suspect when a symptom concerns the same thing, or the same service. */
export function changeEvidence(
  telemetry: Telemetry,
  symptoms: Evidence[],
  start: number | undefined,
): Evidence[] {
  const changes = [
    ...telemetry.commits.flatMap((commit) => commitChange(commit, telemetry, start) ?? []),
    ...[...groupBy(telemetry.configurations, ({ identity }) => identity).values()].flatMap((versions) =>
      settingChanges(versions, telemetry),
    ),
  ];
  const clear = symptoms
    .filter(({ strength }) => strength >= 0.2)
    .map((symptom) => {
      const said = symptom.kind === 'metric' ? symptom.label : (symptom.excerpt ?? symptom.label);
      return { symptom, topics: topicsOf(said), names: namesIn(said) };
    });
  return changes.map(({ risk, service, about, ...change }) => {
    const [topics, names] = [topicsOf(about), namesIn(about)];
    const links = clear.map(({ symptom, ...said }) => {
      const topic = topics.find((one) => said.topics.includes(one));
      const isRelated = topic !== undefined || [...said.names].some((name) => names.has(name));
      const isHere = service === symptom.subject;
      const closeness = isRelated ? (isHere || !service ? 1 : 0.2) : isHere ? 0.25 : 0;
      return { symptom, topic, isRelated, support: symptom.strength * closeness };
    });
    const link = maxBy(
      links.filter(({ support }) => support > 0),
      ({ support }) => support,
    );
    const text = link?.isRelated ? `${change.text}, which fits "${link.symptom.label}"` : change.text;
    return {
      ...change,
      text: change.excerpt ? text : `${text}.`,
      subject: service ?? link?.symptom.subject ?? UNNAMED,
      strength: risk + (1 - risk) * (link?.support ?? 0) * (0.6 + risk),
      topic: link?.topic ?? (link?.isRelated ? link.symptom.topic : (topics[0] ?? change.label)),
    };
  });
}

/** The identifiers in a text, such as `applyDiscount` and `retry_limit`, without their punctuation. */
function namesIn(text: string): Set<string> {
  const identifiers = (text.match(/\w+/g) ?? []).filter(
    (name) => name.length >= MIN_TELLING_LENGTH && /^\D/.test(name),
  );
  return new Set(
    identifiers
      .map(wordsOf)
      .filter((words) => words.length > 1)
      .map((words) => words.join('')),
  );
}

function soleService(services: ServiceNames): string | undefined {
  const all = services.all();
  return all.length === 1 ? all[0] : undefined;
}

function commitChange(
  commit: Commit,
  { services }: Telemetry,
  start: number | undefined,
): Change | undefined {
  const { sha, message, paths, time = -Infinity } = commit;
  const live = paths.filter((path) => !HARMLESS_PATH.test(path));
  const isHarmless =
    paths.length > 0 ? live.length === 0 : HARMLESS_MESSAGE.test(message.split('\n')[0] ?? '');
  if (isHarmless || time > (start ?? Infinity)) return undefined;

  const diff = commit.diff.filter(({ path }) => live.includes(path));
  const sensitive = diff.filter(({ text }) => topicsOf(text).length > 0);
  const about = [message, ...live, ...diff.map(({ text }) => text)].join('\n');
  const isSensitive = sensitive.length > 0 || topicsOf(message).length > 0;
  const isDrastic = isSensitive && (TAKES_AWAY.test(message) || sensitive.some(({ sign }) => sign === '-'));
  const shown = (sensitive.length > 0 ? sensitive : diff).slice(0, 2);
  const name = sha ? `commit ${sha.slice(0, 7)}` : 'a diff';
  const where =
    live.length > 0
      ? ` changes ${live.slice(0, 3).join(', ')}${live.length > 3 ? ' and more' : ''}`
      : ' was deployed';
  const folder = /(?:^|\/)(?:services|apps|packages|cmd|charts)\/([^/]+)\//.exec(live[0] ?? '')?.[1];
  return {
    kind: 'commit',
    label: message ? name : `a change to ${live[0]}`,
    quotes: message !== '',
    text: `${name[0]?.toUpperCase()}${name.slice(1)}${where}`,
    excerpt: [...message.split('\n'), ...shown.map(({ sign, text }) => `${sign} ${text.trim()}`)]
      .filter(Boolean)
      .join('\n| '),
    origin: { ...commit.origin, line: shown[0]?.line ?? commit.origin.line },
    risk: isDrastic
      ? RISK.drastic
      : isSensitive || UPGRADE.test(message) || TAKES_AWAY.test(message)
        ? RISK.sensitive
        : RISK.ordinary,
    service:
      services.mentionedIn(live.join(' '))[0] ??
      folder ??
      services.mentionedIn(message)[0] ??
      soleService(services),
    about,
  };
}

/** What differs between two versions of a file. With only one, the values that are odd by themselves. */
function settingChanges(versions: Configuration[], { services }: Telemetry): Change[] {
  const earlier = versions.find(({ isEarlier }) => isEarlier);
  const later = versions.findLast(({ isEarlier }) => !isEarlier);
  if (!later) return [];
  const keys = new Set([...later.settings.keys(), ...(earlier?.settings.keys() ?? [])]);
  return [...keys].flatMap((key) => {
    const [before, after] = [earlier?.settings.get(key), later.settings.get(key)];
    if (before?.value === after?.value) return [];
    const isSensitive = topicsOf(key).length > 0;
    if (!earlier && !(isSensitive && isOdd(key, after?.value ?? ''))) return [];
    const isSecret = mayNameSecret(key);
    const show = (setting?: { value: string }): string =>
      !setting ? 'unset' : isSecret ? REDACTED : setting.value || 'empty';
    const ratio = parseFloat(after?.value ?? '') / parseFloat(before?.value ?? '');
    const isDrastic = earlier && (!after || OFF.test(after.value) || ratio <= 0.5 || ratio >= 4);
    return {
      kind: 'config',
      label: earlier ? `${key} was changed to ${show(after)}` : `${key} is ${show(after)}`,
      text: earlier
        ? `${key} went from ${show(before)} to ${show(after)}`
        : `${key} is set to ${show(after)}`,
      origin: after
        ? { file: later.file, line: after.line }
        : { file: earlier?.file ?? later.file, line: before?.line ?? 1 },
      risk:
        isDrastic && isSensitive ? RISK.drastic : isDrastic || isSensitive ? RISK.sensitive : RISK.ordinary,
      service:
        services.mentionedIn(key)[0] ??
        services.find(later.service ?? '') ??
        (services.all().length === 0 ? later.service : soleService(services)),
      about: isSecret ? key : `${key} ${after?.value ?? ''}`,
    };
  });
}

function isOdd(key: string, value: string): boolean {
  const words = spaced(key);
  if (/\b(min|disabled?|debug|skip)\b/.test(words)) return false;
  return (
    OFF.test(value) ||
    (/\b(pool|connections|conns|workers|threads)\b/.test(words) && Number(value) <= SMALL_POOL)
  );
}
