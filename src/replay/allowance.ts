import { lineageOf, type Entry } from './entries.ts';
import type { Limits } from '../core/agent-config.ts';
import type { Span } from '../core/events.ts';
import type { ModelReply } from '../core/model.ts';
import type { Plan } from '../core/plan.ts';
import type { Past } from './past.ts';

interface Exhausted {
  agent: string;
  /** Whether the default limits are this agent's, because no model agent stands above it. */
  takesDefaults: boolean;
  steps: number;
  tokens: number;
}

function findExhausted(entries: Entry[], { exhausted, answers }: Past): Exhausted[] {
  const found = new Map<Span, Exhausted>();
  const modelAgents = new Set<Span>();
  for (const entry of entries) {
    if (!('event' in entry) || entry.event.type !== 'agent_started' || !exhausted.has(entry.event.span))
      continue;
    const { span, agent, kind } = entry.event;
    if (kind === 'agent') modelAgents.add(span);
    const takesDefaults = lineageOf(span).findLast((above) => modelAgents.has(above)) === span;
    found.set(span, { agent, takesDefaults, steps: 0, tokens: 0 });
  }
  for (const { method, span, seq, value } of answers.values()) {
    if (method !== 'callModel') continue;
    const usage = (value as ModelReply | undefined)?.usage;
    for (const above of lineageOf(span)) {
      const spent = found.get(above);
      if (!spent || seq > (exhausted.get(above) ?? 0)) continue;
      spent.steps++;
      spent.tokens += usage ? usage.input_tokens + usage.output_tokens : 0;
    }
  }
  return [...found.values()];
}

/**
 * The engine counts reused calls too, so a run that a limit stopped would stop there again. Each agent
 * that the limit ended gets what it had spent on top of its limits. A kill or a pause earns nothing.
 */
export function withFreshAllowance(plan: Plan, entries: Entry[], past: Past, defaults: Limits): Plan {
  const exhausted = findExhausted(entries, past);
  const agents = Object.entries(plan.agents).map(([id, agent]) => {
    const limits = { ...agent.limits };
    for (const spent of exhausted.filter((one) => one.agent === agent.name)) {
      for (const key of ['steps', 'tokens'] as const) {
        const base = agent.limits[key] ?? (spent.takesDefaults ? defaults[key] : undefined);
        if (base !== undefined) limits[key] = Math.max(limits[key] ?? 0, base + spent[key]);
      }
    }
    return [id, { ...agent, limits }] as const;
  });
  return { ...plan, agents: Object.fromEntries(agents) };
}
