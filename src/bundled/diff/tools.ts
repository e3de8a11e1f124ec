import type { BuiltinTool } from '../../core/tool.ts';

export const DIFF_TOOLS: BuiltinTool[] = [
  {
    name: 'diff_signals',
    description: 'An extractor for panels: cuts a unified diff into signals, each with its file and line.',
    parameters: { type: 'object', properties: { input: { type: 'string' } } },
    readOnly: true,
    structural: true,
    load: async () => (await import('./signals.ts')).diffSignals,
  },
];
