import type { JSX } from 'preact';
import type { AgentSummary } from '../../src/server/api-types.ts';
import { addressOf, type View } from '../state/address.ts';
import { facts } from '../state/format.ts';
import { Badge } from './marks.tsx';

export function originOf({ source, registry, version }: AgentSummary): string {
  return facts(registry ? `from ${registry}` : source, version);
}

/** Each card leads to its agent in the view that `opens` names. */
export function AgentCards({ agents, opens }: { agents: AgentSummary[]; opens: View }): JSX.Element {
  const ownFirst = agents.toSorted((a, b) => Number(a.source === 'bundled') - Number(b.source === 'bundled'));
  return (
    <ul class="cards">
      {ownFirst.map((agent) => (
        <li key={agent.name} class="card agent-card">
          <div class="row spread">
            <a href={addressOf(opens, agent.name)}>{agent.name}</a>
            {agent.problem && <Badge tone="bad">does not load</Badge>}
            {agent.kind && agent.kind !== 'agent' && <Badge tone="good">{agent.kind}</Badge>}
          </div>
          <p class="soft">{agent.description || 'No description.'}</p>
          <p class="soft small">{originOf(agent)}</p>
        </li>
      ))}
    </ul>
  );
}
