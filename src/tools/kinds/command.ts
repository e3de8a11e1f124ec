import { MusterError } from '../../core/errors.ts';
import type { ToolContext, ToolDefinition, ToolResult } from '../../core/tool.ts';
import { runProcess, type Finished } from '../../system/process-run.ts';
import { childEnvironment, describeExit } from '../../system/process.ts';
import { MAX_READ_BYTES, secondsOf } from '../calling/limits.ts';
import { failure, resultOfOutput } from '../calling/result.ts';
import { fillEntries, joinParts, missingIn, partsOf, type Filling, type Part } from '../calling/template.ts';

/** A number, or one of a fixed list, is something that the tool's author chose to allow. */
function refuseOption(parts: Part[], { parameters }: Filling): void {
  const first = parts.find((part) => joinParts([part]) !== '');
  if (!first || 'text' in first || typeof first.value !== 'string' || !first.value.startsWith('-')) return;
  if (parameters[first.parameter]?.enum) return;
  throw new MusterError(
    'invalid_input',
    `The value of ${first.parameter} starts with "-", so the command would read it as an option. It was not run.`,
    { hint: `To allow such values, put "--" before "{${first.parameter}}" in the tool's command.` },
  );
}

/** Each template gives at most one argument, whatever the values hold. */
export function commandLine(templates: string[], filling: Filling): string[] {
  const line: string[] = [];
  const endOfOptions = templates.indexOf('--');
  for (const [index, template] of templates.entries()) {
    const parts = partsOf(template, filling);
    const missing = missingIn(parts);
    if (missing === undefined) {
      if (endOfOptions < 0 || index < endOfOptions) refuseOption(parts, filling);
      line.push(joinParts(parts));
    } else if (index === 0) {
      throw new MusterError('invalid_input', `The command needs a value for ${missing}.`);
    } else if (templates[index - 1]?.replaceAll('_', '-') === `--${missing.replaceAll('_', '-')}`) {
      // Left alone, the option would take the next argument for its value.
      line.pop();
    }
  }
  return line;
}

/** How a process went wrong, with all that it wrote. `undefined` when it succeeded. */
export function describeFailure(finished: Finished): string | undefined {
  const { code, stopped, stdout, stderr } = finished;
  if (code === 0 && !stopped) return undefined;
  const ending = stopped ? `was stopped ${stopped}` : describeExit(finished);
  return [`The command ${ending}.`, stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join('\n');
}

export async function runCommand(
  definition: ToolDefinition,
  folder: string,
  filling: Filling,
  { workspace, signal }: ToolContext,
): Promise<ToolResult> {
  const [program = '', ...args] = commandLine(definition.command ?? [], filling);
  const declared = Object.fromEntries(fillEntries(definition.env, filling));
  const finished = await runProcess(program, args, {
    cwd: folder,
    env: childEnvironment(workspace.env, { MUSTER_WORKING_DIR: workspace.cwd, ...declared }),
    signal,
    seconds: secondsOf(definition),
    maxBytes: MAX_READ_BYTES,
  });
  const problem = describeFailure(finished);
  return problem ? failure(problem) : resultOfOutput(finished.stdout.trimEnd() || finished.stderr.trimEnd());
}
