import { extname, resolve } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import type { PanelOutput } from '../../core/findings.ts';
import { agentOf, type Plan } from '../../core/plan.ts';
import { secretsIn } from '../../core/secrets/names.ts';
import { createRedactor, redactedValue } from '../../core/secrets/redactor.ts';
import { REPORT_FORMATS, type ReportFormat } from '../../report/formats.ts';
import { writeFileAtomic } from '../../system/files.ts';
import type { Cli } from '../command.ts';
import { assertWritable } from '../writable.ts';

const ENDINGS = new Map<string, ReportFormat>([
  ['.md', 'md'],
  ['.markdown', 'md'],
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.sarif', 'sarif'],
]);

/** The format that a file's name asks for, and what saves a report there. */
export function reportFile(
  { workspace }: Cli,
  file: string,
): { format: ReportFormat; save: (text: string) => Promise<void> } {
  const format = ENDINGS.get(extname(file.replace(/(?<=\.sarif)\.json$/i, '')).toLowerCase());
  if (!format) {
    throw new MusterError('usage', `--report cannot tell the format of ${file}.`, {
      hint: 'End it in .md, .html or .sarif.',
    });
  }
  const path = resolve(workspace.cwd, file);
  assertWritable('--report', path);
  return {
    format,
    async save(text) {
      await writeFileAtomic(path, text);
      workspace.reporter.note(`Wrote ${file}`);
    },
  };
}

/** Refuses a report that cannot be made before the run has cost anything, and gives what writes it. */
export function prepareReport(cli: Cli, plan: Plan, file: string): (output: PanelOutput) => Promise<void> {
  const { format, save } = reportFile(cli, file);
  const { name } = agentOf(plan);
  if (!Object.values(plan.agents).some(({ kind }) => kind === 'panel')) {
    throw new MusterError('usage', `--report is for panels, and ${name} is not one.`, {
      hint: 'Redirect standard output to a file, or add members with --with.',
    });
  }
  const redact = createRedactor(secretsIn(cli.workspace.env), 'likely');
  return (output) => save(REPORT_FORMATS[format].ofPanel(name, redactedValue(output, redact)));
}
