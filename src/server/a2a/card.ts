import type { JsonObject } from '../../core/json.ts';
import type { AgentSummary } from '../api-types.ts';

export interface CardOptions {
  url: string;
  needsToken: boolean;
  /** For a client of version 0.3, which reads other keys. */
  isLegacy: boolean;
}

function securityOf({ needsToken, isLegacy }: CardOptions): JsonObject {
  if (!needsToken) return {};
  return isLegacy
    ? { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, security: [{ token: [] }] }
    : {
        securitySchemes: { token: { httpAuthSecurityScheme: { scheme: 'bearer' } } },
        securityRequirements: [{ schemes: { token: { list: [] } } }],
      };
}

const describe = ({ name, description }: AgentSummary): string => description || `The agent ${name}.`;

/** `skills` are the agents that a message to this address can reach. */
export function cardOf(agent: AgentSummary, skills: AgentSummary[], options: CardOptions): JsonObject {
  const { url, isLegacy } = options;
  return {
    name: agent.name,
    description: describe(agent),
    version: agent.version ?? '0.0.0',
    supportedInterfaces: ['1.0', '0.3'].map((protocolVersion) => ({
      url,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
    ...(isLegacy && { url, preferredTransport: 'JSONRPC', protocolVersion: '0.3.0' }),
    capabilities: { streaming: true, pushNotifications: false },
    defaultInputModes: ['text/plain', 'application/json', 'application/octet-stream'],
    defaultOutputModes: ['text/plain'],
    skills: skills.map((skill) => ({
      id: skill.name,
      name: skill.name,
      description: describe(skill),
      tags: [skill.kind ?? 'agent'],
    })),
    ...securityOf(options),
  };
}
