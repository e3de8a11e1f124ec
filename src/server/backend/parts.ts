import type { Reporter } from '../../core/workspace.ts';
import type { PlastesParts } from '../../plastes/parts.ts';
import type { Runner } from '../../runners/runner.ts';
import type { RunLog } from '../../history/run-log.ts';

/** What a server needs of the rest of Muster. */
export type ServerParts = PlastesParts & Pick<Runner, 'resume'> & { history: RunLog };

/** For work whose steps go to its caller, and not to the server's log. */
export function reportingTo(parts: ServerParts, reporter: Reporter): ServerParts {
  return { ...parts, workspace: { ...parts.workspace, reporter } };
}
