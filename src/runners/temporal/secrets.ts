import { secretsIn } from '../../core/secrets/names.ts';
import { findLiteralSecrets } from '../../resolver/publish/literal-secrets.ts';
import { MusterError } from '../../core/errors.ts';
import type { Plan } from '../../core/plan.ts';
import type { Environment } from '../../core/variables.ts';

/** A plan is stored in Temporal's history, so it may name secrets and never hold one. */
export function refuseSecrets(plan: Plan, env: Environment): void {
  function check(part: object, what: string, file: string): void {
    const json = Buffer.from(JSON.stringify(part, null, 1));
    if (findLiteralSecrets('plan.json', json, secretsIn(env)).length === 0) return;
    throw new MusterError('invalid_file', `${what} holds a secret, which Temporal would store.`, {
      place: { file },
      hint: 'Write ${NAME} in its place, and set that variable on the workers.',
    });
  }
  for (const { tools, ...agent } of Object.values(plan.agents)) {
    check(agent, `The agent ${agent.name}`, agent.file);
    for (const { name, library } of tools) if (library) check(library, `The tool ${name}`, library.file);
  }
}
