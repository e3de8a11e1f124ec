// An editor never sees a secret that was typed into a file, and never loses one either.
// Each is shown as a mark of its own, so that it goes back to the right place whatever else was moved or deleted.
import { parseDocument, visit } from 'yaml';
import { parseAgentFile } from '../../config/agent-file.ts';
import { announcesSecret, excerptOf } from '../../config/excerpt.ts';
import { withoutSecrets } from '../../config/secrets.ts';
import type { AgentConfig } from '../../core/agent-config.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { mapTexts } from '../../core/json.ts';
import { REDACTED } from '../../core/secrets/names.ts';
import { hideInDiff, type Redact } from '../../core/secrets/redactor.ts';
import { sha256 } from '../../system/digest.ts';

const MARK = /\[redacted:\w+\]/g;
const COMMENT = /(?:^|\s)#.*/;

export interface Hidden {
  lines: string[];
  /** What each mark stands for. */
  secrets: Map<string, string>;
  /** False when the file cannot be read, and whatever might be a secret is hidden. */
  isExact: boolean;
}

function secretsIn(config: AgentConfig): Set<string> {
  const textsOf = (value: unknown): string[] => {
    const texts: string[] = [];
    mapTexts(value, (text, key) => (texts.push(JSON.stringify([key, text])), text));
    return texts;
  };
  const kept = new Set(textsOf(withoutSecrets(config, () => REDACTED)));
  return new Set(
    textsOf(config).flatMap((pair) => (kept.has(pair) ? [] : (JSON.parse(pair) as string[]).slice(1))),
  );
}

/** Nothing if one of the secrets is not found, as in a format that is not YAML. */
function hideValues(text: string, secrets: Set<string>): string[] | undefined {
  const missing = new Set(secrets);
  let [shown, done] = ['', 0];
  visit(parseDocument(text), {
    Scalar(place, { source = '', range, type }) {
      if (place === 'key' || !range || !secrets.has(source)) return;
      missing.delete(source);
      const start = type?.startsWith('BLOCK') ? text.indexOf('\n', range[0]) : range[0];
      shown += text.slice(done, start) + text.slice(start, range[1]).replace(/\S.*/g, REDACTED);
      done = range[1];
    },
  });
  return missing.size > 0 ? undefined : (shown + text.slice(done)).split('\n');
}

/** A value may follow its key after a comment, and go on for as long as it is indented. */
function hideByLook(lines: string[]): string[] {
  let key = '';
  return lines.map((line) => {
    if (/^\s*(#|$)/.test(line)) return line;
    const shown = excerptOf(line, key) ?? REDACTED;
    if (!announcesSecret(key) || line.search(/\S/) <= key.search(/\S/)) key = line;
    return shown;
  });
}

/** The part of a line that its hidden form lacks. */
function differingPart(line: string, hidden: string): [start: number, end: number] {
  let [start, end] = [0, 0];
  while (start < line.length && line[start] === hidden[start]) start++;
  while (start + end < line.length && line.at(-1 - end) === hidden.at(-1 - end)) end++;
  return [start, line.length - end];
}

export async function hideSecrets(text: string, file: string, redact: Redact): Promise<Hidden> {
  const { config } = await parseAgentFile(text, file, { isBase: true });
  const plain = text.split('\n');
  const exact = config && hideValues(text, secretsIn(config));
  const secrets = new Map<string, string>();
  const lines = (exact ?? hideByLook(plain)).map((shown, index) => {
    const line = plain[index] ?? '';
    const [start, end] = differingPart(line, redact(shown.replace(COMMENT, hideInDiff)));
    if (start === end) return line;
    const mark = `[redacted:${sha256(line.slice(start, end)).slice(0, 6)}]`;
    secrets.set(mark, line.slice(start, end));
    return line.slice(0, start) + mark + line.slice(end);
  });
  return { lines, secrets, isExact: exact !== undefined };
}

/** A mark that was changed, or moved to where its secret would show, is an error. So is a new secret. */
export async function withSecretsBack(
  edited: string,
  { file, text: original }: { file: string; text: string },
  redact: Redact,
): Promise<{ text: string; diagnostics: Diagnostic[] }> {
  const before = await hideSecrets(original, file, redact);
  const text = edited.replace(MARK, (mark) => before.secrets.get(mark) ?? mark);
  const after = await hideSecrets(text, file, redact);
  const secretsOf = ({ secrets }: Hidden, line: string): (string | undefined)[] =>
    (line.match(MARK) ?? []).map((mark) => secrets.get(mark));

  function faultOf(line: string, shown: string): string | undefined {
    const kept = secretsOf(before, line);
    if (kept.includes(undefined) || (line.includes(REDACTED) && !original.includes(REDACTED)))
      return 'This line stands for a secret that the file does not hold.';
    if (!after.isExact) return undefined;
    if (before.isExact && kept.length > 0 && secretsOf(after, shown).length === 0)
      return 'A secret cannot be moved here, where it would be shown.';
    const isNew = secretsOf(after, shown).some((secret = '') => !original.includes(secret));
    return isNew ? 'This line holds a secret, which is not written to a file.' : undefined;
  }

  const hint = 'Name a variable in its place, such as ${API_KEY}.';
  const diagnostics = edited.split('\n').flatMap((line, index): Diagnostic[] => {
    const message = faultOf(line, after.lines[index] ?? '');
    return message ? [{ file, line: index + 1, severity: 'error', message, hint }] : [];
  });
  return { text, diagnostics };
}
