import { isSecretName } from '../../src/core/secrets/names.ts';
import type { PanelOutput } from '../../src/core/findings.ts';
import { CLI } from '../../test/support/cli.ts';
import { measureNode, scratchFolder, type Cost } from './measure.ts';

// A provider's key would bring the model members in.
const keys = Object.keys(process.env).filter(isSecretName);
const env = {
  ...Object.fromEntries(keys.map((name) => [name, ''])),
  MUSTER_MODEL: '',
  MUSTER_HOME: scratchFolder(),
};

/** Runs the built CLI on a file or folder, with no model. */
export async function runIncidentAgent(
  path: string,
  prompt?: string,
): Promise<Cost & { output: PanelOutput }> {
  const { stdout, ...cost } = await measureNode(
    [CLI, 'run', 'incident-agent', ...(prompt ? [prompt] : []), '-f', path, '--json'],
    {
      env,
    },
  );
  return { ...cost, output: JSON.parse(stdout).output };
}

/** Among distinct subjects, in the order given: a tie is not counted in our favour. 0 when it is not listed. */
export function rankOf(service: string, { findings }: PanelOutput): number {
  return [...new Set(findings.map(({ subject }) => subject))].indexOf(service) + 1;
}
