import { MusterError } from '../../core/errors.ts';
import type { ToolRunner } from '../../core/tool.ts';
import { runProcess } from '../../system/process-run.ts';
import { childEnvironment } from '../../system/process.ts';
import { describeFailure } from '../kinds/command.ts';
import { MAX_READ_BYTES, secondsOf } from '../calling/limits.ts';

export const shell: ToolRunner = async (args, { workspace, signal }) => {
  const call = args as { command: string; timeout_seconds?: number };
  const onWindows = process.platform === 'win32';
  const [program, line] = onWindows
    ? ['cmd.exe', ['/d', '/s', '/c', `"${call.command}"`]]
    : ['/bin/sh', ['-c', call.command]];
  const finished = await runProcess(program, line, {
    cwd: workspace.cwd,
    env: childEnvironment(workspace.env),
    verbatim: onWindows,
    signal,
    seconds: secondsOf(call),
    maxBytes: MAX_READ_BYTES,
  });
  const problem = describeFailure(finished);
  if (problem) throw new MusterError('tool_failed', problem);
  const output = [finished.stdout.trimEnd(), finished.stderr.trimEnd()].filter(Boolean).join('\n');
  return output || 'The command succeeded, with no output.';
};
