import { planOrThrow } from '../../planner/planner.ts';
import { resolve } from 'node:path';
import { exportPlan, type ExportFormat } from '../../config/formats/export/export.ts';
import { agentOf } from '../../core/plan.ts';
import type { Cli, Outcome } from '../command.ts';
import { withApp } from '../with-app.ts';
import { deliver, type OutputOptions } from './output.ts';

export function exportAgent(
  cli: Cli,
  reference: string,
  options: OutputOptions & { to: ExportFormat },
): Promise<Outcome> {
  return withApp(cli, {}, async (app) => {
    const checked = await app.check(reference);
    const plan = planOrThrow(checked);
    const { name } = agentOf(plan);
    const { files, lost } = exportPlan(plan, options.to);
    if (checked.file.config?.tests?.length) lost.push(`${name}: Its \`tests\` are left out.`);
    // Whatever a foreign file lost on its way in is missing from the export too.
    const dropped =
      checked.file.format === 'muster'
        ? []
        : checked.file.diagnostics.filter(({ severity }) => severity === 'warning');
    lost.push(...dropped.map(({ message }) => `${name}: ${message}`));

    // ADK imports the folder as a Python package, so its name has no hyphen.
    const folder = resolve(cli.workspace.cwd, options.out ?? `${name.replaceAll('-', '_')}_${options.to}`);
    const { json, text } = await deliver(cli, folder, files, options);
    for (const loss of lost) cli.workspace.reporter.warn(loss);
    return { json: { name, format: options.to, ...json, lost }, text };
  });
}
