import { readLines } from '../../../system/lines.ts';
import { detached, shareOf } from '../collections.ts';
import type { Commit } from '../store/telemetry.ts';
import type { Reading } from './reading.ts';

const COMMIT = /^(?:commit|From) ([\da-f]{7,64})\b/;
const ONE_LINE = /^(?:\* )?(?=\d*[a-f]|\d{7} )([\da-f]{7,12}|[\da-f]{40}) (?:\([^)]*\) )?(\S.*)/;
const DIFF_START = /^diff --git a\/.* b\/(.*)|^\+\+\+ (?:b\/)?([^\t]+)/;
const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** A path as `--stat`, `--name-status` and `--name-only` list it. */
const LISTED_PATH = /^ (\S+) +\| +(?:\d|Bin)|^[AMDR]\d*\t(\S+)|^([\w.-]+(?:\/[\w.-]+)+)$/;
const MAX_COMMITS = 500;
const MAX_LINES_A_COMMIT = 400;
const MAX_TEXT_LENGTH = 400;

export function looksLikeGit(head: string[]): boolean {
  const lines = head.filter((line) => line.trim() && !line.startsWith('```'));
  return (
    COMMIT.test(lines[0] ?? '') ||
    lines
      .slice(0, 20)
      .some(
        (line, index) =>
          line.startsWith('diff --git ') || (line.startsWith('+++ ') && lines[index - 1]?.startsWith('--- ')),
      ) ||
    (ONE_LINE.test(lines[0] ?? '') &&
      shareOf(
        lines,
        (line) => ONE_LINE.test(line) || LISTED_PATH.test(line) || /^ \d+ files? changed/.test(line),
      ) > 0.9 &&
      !lines.some((line) => /^\S+ \[?(INFO|DEBUG|WARN|ERROR)\b/.test(line)))
  );
}

/** Reads `git log` in its usual forms, with or without patches, and plain diffs. */
export async function readGit({ source, telemetry, clock, signal }: Reading): Promise<void> {
  let commit: Commit | undefined;
  let path = '';
  /** How many old and new lines the hunk has left. Until they are used up, a line is code whatever it says. */
  let [old, added] = [0, 0];
  const open = (line: number, sha?: string, message = ''): Commit => {
    const opened = { sha, message, paths: [], diff: [], origin: { file: source.name, line } };
    telemetry.commits.push(opened);
    return opened;
  };

  for await (const { first, lines } of readLines(source.content)) {
    signal.throwIfAborted();
    for (const [index, whole] of lines.entries()) {
      const [text, line] = [detached(whole.slice(0, MAX_TEXT_LENGTH)), first + index];
      const sign = text[0];
      if (commit && (sign === '+' || sign === '-') && (sign === '+' ? added-- : old--) > 0) {
        if (commit.diff.length < MAX_LINES_A_COMMIT)
          commit.diff.push({ sign, text: text.slice(1), path, line });
        continue;
      }
      if (old > 0 && added > 0 && (sign === ' ' || !sign)) {
        [old, added] = [old - 1, added - 1];
        continue;
      }
      const [, sha, subject] = COMMIT.exec(text) ?? ONE_LINE.exec(text) ?? [];
      const hunk = HUNK.exec(text);
      const named = (DIFF_START.exec(text) ?? LISTED_PATH.exec(text))?.slice(1).find(Boolean);
      if (sha) {
        if (telemetry.commits.length >= MAX_COMMITS) {
          return void telemetry.notes.add(`${source.name}: only the first ${MAX_COMMITS} commits were read.`);
        }
        commit = open(line, sha, subject);
        [old, added] = [0, 0];
      } else if (hunk) {
        // A hunk that was pasted or edited by hand may count wrongly, or not at all.
        [old, added] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
      } else if (named) {
        commit ??= open(line);
        [old, added] = [0, 0];
        if (named !== '/dev/null') path = named;
        if (!commit.paths.includes(path) && commit.paths.length < MAX_LINES_A_COMMIT) commit.paths.push(path);
      } else if (commit && /^(Commit|Author)?Date: /.test(text)) {
        commit.time = clock.read(text.replace(/^\w+: +/, ''));
      } else if (commit && commit.paths.length === 0 && commit.message.length < MAX_TEXT_LENGTH) {
        const said = /^(?: {4}|Subject: (?:\[PATCH[^\]]*\] )?)(.+)/.exec(text)?.[1];
        if (said) commit.message = `${commit.message}\n${said}`.trim();
      }
    }
  }
}
