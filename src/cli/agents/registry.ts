import { table } from '../columns.ts';
import { addRegistry, listRegistries, removeRegistry } from '../../resolver/registries/added.ts';
import { withListings } from '../../resolver/registries/listing.ts';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { Cli, Outcome } from '../command.ts';
import { asInvoked } from '../terminal.ts';

export async function add(
  { workspace, signal }: Cli,
  name: string,
  address: string,
  options: { tokenEnv?: string },
): Promise<Outcome> {
  const registry = await addRegistry(workspace, { name, address, token_env: options.tokenEnv });
  // It stays when it cannot be read, since a registry may be added while offline or before its token is set.
  const agents = await withListings(
    workspace,
    signal,
    async (open) => (await open(registry)).names().length,
  ).catch((error: unknown) => workspace.reporter.warn(messageOf(error)));
  const contents = agents === undefined ? '' : `, with ${plural(agents, 'agent')}`;
  return { json: { ...registry, agents }, text: `Added the registry '${name}'${contents}.` };
}

export async function list({ workspace }: Cli): Promise<Outcome> {
  const registries = listRegistries(workspace);
  const rows = registries.map(({ name, address, token_env }) => [
    name,
    address,
    token_env ? `token in ${token_env}` : '',
  ]);
  const none = asInvoked('No registry is added. Add one with `muster registry add <name> <folder or URL>`.');
  return { json: registries, text: table(rows) || none };
}

export async function remove({ workspace }: Cli, name: string): Promise<Outcome> {
  const registry = await removeRegistry(workspace, name);
  return { json: registry, text: `Removed the registry '${name}'. What was installed from it stays.` };
}
