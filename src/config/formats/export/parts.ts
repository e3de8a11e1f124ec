import type { McpServer, ModelSettings } from '../../../core/agent-config.ts';
import type { Member } from './target.ts';

export function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.values(value).some((item) => item !== undefined) ? value : undefined;
}

/** A member's model when the format has its provider. Otherwise the fall-back, which the user is told of. */
export function modelFor(member: Member, providers: string[], fallback: ModelSettings): ModelSettings {
  const { provider, name, temperature, max_output_tokens } = member.model;
  if (provider && providers.includes(provider)) return member.model;
  const instead = fallback.name ?? 'its default';
  if (provider) member.lose(`The model ${provider}/${name} cannot be used there, so it has ${instead}.`);
  else if (fallback.name) member.lose(`It names no model, and must there, so it has ${instead}.`);
  return { ...fallback, temperature, max_output_tokens };
}

export function loseSettings(member: Member, model: ModelSettings, keys: (keyof ModelSettings)[]): void {
  for (const key of keys.filter((one) => model[one] !== undefined))
    member.lose(`\`model.${key}\` has no counterpart there.`);
}

/** The keys of a server that every format spells as we do. */
export function connectionOf(server: McpServer): object {
  if ('url' in server) return { url: server.url, headers: server.headers };
  return { command: server.command, args: server.args, env: server.env };
}

export function transportOf(server: McpServer): 'stdio' | 'http' | 'sse' {
  return 'url' in server ? (server.transport ?? 'http') : 'stdio';
}

/** Tools sorted into the format's sets, each under its name there. */
export function inToolsets(
  tools: string[],
  sets: Map<string, string[]>,
  names: Record<string, string[]>,
): { type: string; tools: string[] }[] {
  return [...sets]
    .map(([type, members]) => ({
      type,
      tools: members.filter((tool) => tools.includes(tool)).flatMap((tool) => names[tool]?.[0] ?? []),
    }))
    .filter((set) => set.tools.length > 0);
}
