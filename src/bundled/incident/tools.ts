import type { BuiltinTool } from '../../core/tool.ts';
import type { EvidenceKind } from './analyse/evidence.ts';

const EXTRACTOR: BuiltinTool = {
  name: 'incident_signals',
  description:
    'Reads the logs, metrics, traces, commits and configuration that the user attached, and lists what changed in each service during an incident.',
  parameters: {
    type: 'object',
    properties: {
      input: { type: 'string', description: 'Telemetry as text, beside the attached files.' },
      inputs: { type: 'object', description: 'The addresses of prometheus, loki and jaeger, to fetch from.' },
    },
  },
  readOnly: true,
  structural: true,
  load: async () => (await import('./extract.ts')).extractSignals,
};

function member(kind: EvidenceKind): BuiltinTool {
  return {
    name: `incident_${kind}_findings`,
    description: `A panel member that turns the ${kind} signals of incident_signals into findings, by rules.`,
    parameters: {
      type: 'object',
      properties: { signals: { type: 'array', items: { type: 'object' } } },
      required: ['signals'],
    },
    readOnly: true,
    structural: true,
    async load() {
      const { findingsFrom } = await import('./members.ts');
      return async ({ signals }) => findingsFrom(kind, signals);
    },
  };
}

export const INCIDENT_TOOLS: BuiltinTool[] = [
  EXTRACTOR,
  ...(['log', 'metric', 'trace', 'commit', 'config'] as const).map(member),
];
