import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../../core/errors.ts';
import type { Attachment } from '../../../core/input.ts';
import { compareText } from '../../../core/text.ts';
import { UNNAMED } from '../store/services.ts';
import { wordsOf } from '../words.ts';
import type { Source } from './reading.ts';

const MAX_FILES = 2000;
const CLUTTER = /^(\.(?!env\b).*|node_modules|__MACOSX|Thumbs\.db|desktop\.ini)$/;
const BASELINE_FOLDER = /^baselines?$/i;
const BASELINE_FILE = /(^|[-_.])baseline[-_.]/i;
const EXTENSIONS = /(\.(gz|log|txt|out|csv|tsv|jsonl?|ndjson|ya?ml|env|toml|ini|conf|properties|\d+))+$/i;
/** Words in a path that say what a file is, not whose. */
const GENERIC_WORD = new RegExp(
  `^(\\d.*|t|z|all|app|application|baseline|cloudwatch|combined|data|dump|errors?|access|export|incident|input|json|logs?|
  metrics?|otlp|out|output|pods?|containers|prod|production|server|services?|spans?|stderr|stdin|stdout|syslog|messages|
  telemetry|traces?|var|tmp|config|configuration|settings|values|before|after|old|new|previous|current)$`.replace(
    /\s/g,
    '',
  ),
);
/** The kubelet's names: `<pod>_<namespace>_<container>-<id>.log` and `<namespace>_<pod>_<uid>/<container>/0.log`. */
const KUBELET = /^([^_]+)_[^_]+_.+-[\da-f]{12,64}$|^[^_]+_([^_]+)_[\da-f-]{32,36}$/;

/** Every file among and under the attachments, each once. What cannot be opened goes into `notes`. */
export function listSources(attachments: Attachment[], notes: Set<string>): Source[] {
  const sources: Source[] = [];
  const seen = new Set<string>();

  function visit(path: string, name: string, parts: string[]): void {
    if (sources.length === MAX_FILES) return void notes.add(`Only the first ${MAX_FILES} files were read.`);
    try {
      const real = realpathSync(path);
      if (seen.has(real)) return;
      seen.add(real);
      const stats = statSync(path);
      if (stats.isFile()) {
        const isBaseline =
          BASELINE_FILE.test(basename(name)) || parts.some((part) => BASELINE_FOLDER.test(part));
        sources.push({ name, parts, content: path, isBaseline });
      } else if (stats.isDirectory()) {
        const entries = readdirSync(path).filter((entry) => !CLUTTER.test(entry));
        for (const entry of entries.sort(compareText))
          visit(join(path, entry), join(name, entry), [...parts, entry]);
      } else notes.add(`${name} was not read: it is not a regular file.`);
    } catch (error) {
      notes.add(`${name} was not read: ${messageOf(error)}`);
    }
  }

  for (const { name, path } of attachments) {
    const parts = name.split(/[\\/]/);
    // A shell's pattern gives the files of a baseline folder one by one.
    const folder = BASELINE_FOLDER.test(parts.at(-2) ?? '') ? ['baseline'] : [];
    visit(path, name, [...folder, basename(name)]);
  }
  return sources;
}

/** As `listSources` would give them from a folder, so that both give one result. */
export function fetchedSources(texts: Map<string, string>): Source[] {
  const sortKey = (path: string): string => path.replaceAll('/', '\0');
  return [...texts]
    .sort(([a], [b]) => compareText(sortKey(a), sortKey(b)))
    .map(([name, text]) => ({
      name,
      parts: ['fetched', ...name.split('/')],
      content: { name, bytes: [Buffer.from(text)] },
      isBaseline: name.startsWith('baseline/'),
    }));
}

export function stemOf(fileName: string): string {
  return fileName.replace(EXTENSIONS, '');
}

/** The service or pod that a file's path names, as `logs/checkout.log` and `checkout/stdout.log` do. */
export function ownerInPath({ parts }: Source): string | undefined {
  // The folder that the user gave names the incident.
  const names = (parts.length > 1 ? parts.slice(1) : parts).map(stemOf).reverse();
  const pod = names.map((name) => KUBELET.exec(name)).find(Boolean);
  if (pod) return pod[1] ?? pod[2];
  return names
    .find((name) => !wordsOf(name).every((word) => GENERIC_WORD.test(word)))
    ?.replace(/[-_.]\d{4}-?\d\d-?\d\d.*$/, '')
    .replace(
      /([-_.](logs?|json|metrics|errors?|access|stdout|stderr|baseline|config|before|after|old|new))+$/i,
      '',
    );
}

/** The service of a record that names none. */
export function fallbackOwner(source: Source): string {
  return ownerInPath(source) ?? UNNAMED;
}
