import { basename, dirname, join, resolve } from 'node:path';
import { isReservedName } from '../../resolver/names/bundled.ts';
import { importAgent } from '../../config/formats/import.ts';
import { toName } from '../../config/formats/names.ts';
import { MusterError } from '../../core/errors.ts';
import { displayPath } from '../../system/files.ts';
import type { Cli, Outcome } from '../command.ts';
import { log, styleFor } from '../terminal.ts';
import { withApp } from '../with-app.ts';
import { deliver, type OutputOptions } from './output.ts';
import { formatRemark } from './remarks.ts';

export function importFile(cli: Cli, reference: string, options: OutputOptions): Promise<Outcome> {
  return withApp(cli, {}, async (app) => {
    const { cwd, project, reporter } = cli.workspace;
    const { file, failure } = await app.check(reference);
    if (failure || !file.config) throw failure;
    if (file.format === 'muster') {
      throw new MusterError('usage', `${file.file} is already in Muster's format.`, {
        hint: 'Run it as it is.',
      });
    }

    // ADK projects call their entry `root_agent`, and are known by their folder.
    const name = file.config.name === 'root_agent' ? toName(basename(dirname(file.file))) : file.config.name;
    const folder = options.out ? resolve(cwd, options.out) : join(project, 'agents', name);
    const { files, diagnostics } = await importAgent(file.file, folder);
    const { json, text } = await deliver(cli, folder, files, options);

    const style = styleFor(process.stderr);
    for (const diagnostic of diagnostics.filter(({ severity }) => severity === 'warning'))
      log(formatRemark(diagnostic, style));
    const runnable =
      options.out || isReservedName(name) ? JSON.stringify(displayPath(cwd, json.files[0] ?? '')) : name;
    if (!options.dryRun) reporter.note(`Run it with \`muster run ${runnable}\`.`);
    return { json: { name, format: file.format, ...json, diagnostics }, text };
  });
}
