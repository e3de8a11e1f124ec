// The servers that the arguments of `login` and `logout` stand for.
import { MusterError } from '../../core/errors.ts';
import type { Plan } from '../../core/plan.ts';
import type { RemoteEndpoint } from '../../tools/mcp/endpoint.ts';
import { endpointOf, endpointsOf } from '../../tools/mcp/oauth/targets.ts';
import { isUrl } from '../../tools/sources/openapi-refs.ts';
import type { Cli } from '../command.ts';
import { withApp } from '../with-app.ts';

/** `plan` is absent when the user gave an address. */
export async function findServers(
  cli: Cli,
  reference: string,
  wanted: string | undefined,
): Promise<{ plan?: Plan; endpoints: RemoteEndpoint[] }> {
  if (!isUrl(reference) && !reference.startsWith('${')) {
    const plan = await withApp(cli, {}, (app) => app.plan(reference));
    return { plan, endpoints: endpointsOf(plan, wanted, cli.workspace) };
  }
  if (wanted !== undefined)
    throw new MusterError('usage', 'An address is one server already.', { hint: `Leave out "${wanted}".` });
  return {
    endpoints: [
      endpointOf(
        { name: reference.replace(/\?.*|(?<=\/\/)[^/]*@/g, ''), server: { url: reference } },
        cli.workspace,
      ),
    ],
  };
}
