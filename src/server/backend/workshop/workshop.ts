import { MusterError } from '../../../core/errors.ts';
import type { Redact } from '../../../core/secrets/redactor.ts';
import { renameAgent } from '../../../plastes/edit/rename-agent.ts';
import { rollbackAgent } from '../../../resolver/installs/rollback.ts';
import { usersOf } from '../../../resolver/names/users.ts';
import { addRegistry } from '../../../resolver/registries/added.ts';
import { listRemoved, removeAgent, restoreAgent } from '../../../resolver/removed.ts';
import type { Removed } from '../../change-types.ts';
import type { Workshop } from '../../services.ts';
import type { ServedAgents } from '../agents.ts';
import type { ServerParts } from '../parts.ts';
import { editing } from './editing.ts';
import { tooling } from './tooling.ts';

const shown = ({ id, name, removed_at }: Removed): Removed => ({ id, name, removed_at });

export function createWorkshop(parts: ServerParts, agents: ServedAgents, redact: Redact): Workshop {
  const { workspace } = parts;
  const listed = async (name: string): Promise<string> => (await agents.find(name)).name;
  return {
    ...editing(parts, agents, redact),
    ...tooling(parts, agents, redact),
    async rename(name, { to, replace }) {
      const renamed = await renameAgent(workspace, await listed(name), to, { replace });
      return { name: renamed.name, replaced: renamed.replaced };
    },
    async remove(name, { force }) {
      const users = new Set((await usersOf(workspace, await listed(name))).map(({ agent }) => agent));
      if (force || users.size === 0) return shown(await removeAgent(workspace, name));
      throw new MusterError('already_exists', `${[...users].join(', ')} cannot run without ${name}.`, {
        hint: 'To remove it all the same, send `force: true`.',
      });
    },
    removed: async () => listRemoved(workspace).map(shown),
    restore: async (id, request) => shown(await restoreAgent(workspace, id, request)),
    rollBack: async (name) => rollbackAgent(workspace, await listed(name)),
    addRegistry: async (request) => ({ name: (await addRegistry(workspace, request)).name }),
  };
}
