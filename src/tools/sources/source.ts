import type { ToolDefinition } from '../../core/tool.ts';

export interface Candidate {
  /** As the source spells it. */
  name: string;
  definition: ToolDefinition;
}

/** What a server or a document offers to a library. */
export interface ToolSource {
  kind: 'mcp' | 'openapi' | 'list';
  candidates: Candidate[];
  /** What it holds that cannot become a tool. */
  unusable: { name: string; reason: string }[];
}
