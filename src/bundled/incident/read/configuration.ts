import { isMap, isScalar, isSeq, LineCounter } from 'yaml';
import { MusterError } from '../../../core/errors.ts';
import { composeYaml, MAX_NESTING } from '../../../parsers/yaml.ts';
import { shareOf } from '../collections.ts';
import type { Setting } from '../store/telemetry.ts';
import { readWhole, textOf } from './json.ts';
import type { Reading, Source } from './reading.ts';
import { ownerInPath } from './sources.ts';

const MAX_LENGTH = 1024 ** 2;
const MAX_PATH_LENGTH = 300;
const CONFIG_NAME =
  /\.(ya?ml|env|properties|ini|toml|conf|cfg)(\.|$)|(?<![a-z])(config\w*|settings|values)(?![a-z]).*\.json/i;
const EARLIER = /(?<![a-z])(before|old|prev(ious)?|baseline|orig(inal)?|bak)(?![a-z])/gi;
const LATER = /(?<![a-z])(after|new|current|now)(?![a-z])/gi;
const ASSIGNMENT = /^(?:export\s+)?([\w.-]+)\s*=\s*(.*)/s;
const DIRECTIVE = /^([\w.-]+)(?::|\s)\s*(?!\s)([^{]*?);?$/;
const COMMENT = /^\s*([#;]|\/\/|$)/;

export function isNamedLikeConfiguration({ parts }: Source): boolean {
  const path = parts.slice(-2).join('/');
  return (
    CONFIG_NAME.test(path) ||
    (/\.json$/i.test(path) && /(?<![a-z])(before|after|old|new)(?![a-z])/i.test(path))
  );
}

export function looksLikeConfiguration(head: string[]): boolean {
  const lines = head.filter((line) => !COMMENT.test(line));
  return (
    lines.length > 1 &&
    shareOf(lines, (line) => /^(export )?[\w.-]+ ?= ?("[^"]*"|\S*)$|^\[[\w. -]+\]$/.test(line)) > 0.9
  );
}

export async function readConfiguration({ source, telemetry }: Reading): Promise<void> {
  const text = await readWhole(source.content, MAX_LENGTH);
  const path = (source.parts.length > 1 ? source.parts.slice(1) : source.parts).join('/');
  const isTree = /\.(ya?ml|json)\b/i.test(path) || text.trimStart().startsWith('{');
  const settings = isTree ? treeSettings(text) : flatSettings(text);
  if (settings.size === 0) throw new MusterError('invalid_file', 'it holds no settings.');
  telemetry.configurations.push({
    file: source.name,
    identity: path
      .replace(EARLIER, '')
      .replace(LATER, '')
      .replace(/[^\p{L}\p{N}]/gu, '')
      .toLowerCase(),
    // The folder that was given may name the incident, so it counts only when it is that word alone.
    isEarlier: source.isBaseline || path.search(EARLIER) >= 0 || source.parts[0]?.replace(EARLIER, '') === '',
    service: ownerInPath(source),
    settings,
  });
}

/** A dotted path. Of a very long one the end is kept, since that tells whether the value is a secret. */
export function keyUnder(path: string, key: string): string {
  return path ? `${path.slice(-MAX_PATH_LENGTH)}.${key}` : key;
}

/** The settings of YAML or JSON, each under its dotted path. */
function treeSettings(text: string): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  const lineCounter = new LineCounter();
  const visit = (node: unknown, path: string): void => {
    if (isScalar(node)) {
      settings.set(path, {
        value: textOf(node.value),
        line: lineCounter.linePos(node.range?.[0] ?? 0).line,
      });
    } else if (isMap(node)) {
      for (const { key, value } of node.items) visit(value, keyUnder(path, String(key)));
    } else if (isSeq(node)) {
      // Kubernetes lists containers and variables by name, and their order means nothing.
      node.items.forEach((item, index) =>
        visit(item, keyUnder(path, (isMap(item) && textOf(item.get('name'))) || String(index))),
      );
    }
  };
  const documents = composeYaml(text, lineCounter);
  if ('tooDeepAt' in documents)
    throw new MusterError('invalid_file', `it is nested more than ${MAX_NESTING} levels deep.`);
  for (const document of documents) {
    const [error] = document.errors;
    if (error)
      throw new MusterError(
        'invalid_file',
        `it is not valid YAML or JSON on line ${lineCounter.linePos(error.pos[0]).line}.`,
      );
    const name = documents.length > 1 ? textOf(document.getIn(['metadata', 'name'])) : '';
    if (!isScalar(document.contents)) visit(document.contents, name);
  }
  return settings;
}

/** The settings of a file with one on each line: dotenv, properties, INI, TOML or a server's directives. */
function flatSettings(text: string): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  let section = '';
  text.split('\n').forEach((line, index) => {
    const heading = /^\s*\[{1,2}([^\]]+)\]/.exec(line)?.[1];
    if (heading) section = heading;
    const setting = parseSetting(line);
    if (setting) settings.set(keyUnder(section, setting.key), { value: setting.value, line: index + 1 });
  });
  return settings;
}

function parseSetting(line: string): { key: string; value: string } | undefined {
  const short = line.slice(0, 1000).trim();
  const [, key, value] =
    (COMMENT.test(short) ? null : (ASSIGNMENT.exec(short) ?? DIRECTIVE.exec(short))) ?? [];
  if (key === undefined || value === undefined) return undefined;
  return { key, value: value.replace(/(?<!\s)\s+#.*/, '').replace(/^(["'])(.*)\1$/, '$2') };
}
