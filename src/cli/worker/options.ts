import type { Command } from 'commander';

/** The options of every command that talks to Temporal. */
export function withTemporalOptions(
  command: Command,
  purpose = 'run on the workers of this Temporal server',
): Command {
  return command
    .option('--temporal <address>', purpose)
    .option('--namespace <name>', "Temporal's namespace (default: TEMPORAL_NAMESPACE, or default)")
    .option('--task-queue <name>', "Temporal's task queue (default: TEMPORAL_TASK_QUEUE, or muster)");
}
