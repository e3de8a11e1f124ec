import type { AppOptions } from '../../core/options.ts';
import type { ServeOptions } from '../../server/backend/backend.ts';
import type { Cli } from '../command.ts';
import { approvals } from '../run/approvals.ts';

export interface ServingFlags extends AppOptions {
  yes?: boolean;
}

/** The terminal is never asked for an approval: it is not the operator who is waiting for the answer. */
export function servingOptions(cli: Cli, agents: string[], { yes }: ServingFlags): ServeOptions {
  return { agents, approvals: yes ? approvals(cli, true) : {}, stopping: cli.signal };
}
