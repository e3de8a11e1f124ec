import { join } from 'node:path';
import { TOOL_LIBRARY_NAME } from '../../config/tool-library.ts';
import { plural } from '../../core/text.ts';
import { displayPath } from '../../system/files.ts';
import { addToolsFrom } from '../../tools/sources/add-from.ts';
import type { Cli, Outcome } from '../command.ts';
import { asInvoked } from '../terminal.ts';
import { withApp } from '../with-app.ts';

interface AddOptions {
  from: string;
  header?: string[];
  env?: string[];
  prefix?: string;
  baseUrl?: string;
  user?: boolean;
  dryRun?: boolean;
}

const LINES_SHOWN = 12;

function section(title: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const more =
    lines.length > LINES_SHOWN
      ? [`and ${(lines.length - LINES_SHOWN).toLocaleString('en')} more; --json gives them all`]
      : [];
  return [title, ...[...lines.slice(0, LINES_SHOWN), ...more].map((line) => `  ${line}`)];
}

export function add(cli: Cli, options: AddOptions): Promise<Outcome> {
  const { workspace, signal } = cli;
  const file = join(options.user ? workspace.home : workspace.project, TOOL_LIBRARY_NAME);

  return withApp(cli, {}, async (app) => {
    const { unset, ...outcome } = await addToolsFrom(app, options.from, {
      ...options,
      library: file,
      signal,
    });
    const { source, added, bound, skipped } = outcome;
    const needsReview = bound.length > 0 || (source === 'list' && added.length > 0);
    const lines = [
      `${options.dryRun ? 'Would add' : 'Added'} ${plural(added.length, 'tool')} to ${displayPath(workspace.cwd, file)}.`,
      ...section('', added).slice(1),
      ...section('These were waiting for a way to run, and now have one:', bound),
      ...section(
        `Skipped ${skipped.length}:`,
        skipped.map(({ name, reason }) => `${name}: ${reason}`),
      ),
      ...section('Set these variables before a run:', unset),
      ...(needsReview
        ? [asInvoked('A tool that needs review does not run. Next: `muster tools review`.')]
        : []),
    ];
    return { json: { file, ...outcome }, text: lines.join('\n') };
  });
}
