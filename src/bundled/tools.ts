import type { BuiltinTool } from '../core/tool.ts';
import { INCIDENT_TOOLS } from './incident/tools.ts';
import { DATABASE_TOOLS } from './database/tools.ts';
import { DIFF_TOOLS } from './diff/tools.ts';
import { PDF_TOOLS } from './pdf/tools.ts';

/** The built-in tools that serve the bundled agents. */
export const BUNDLED_TOOLS: BuiltinTool[] = [
  ...DATABASE_TOOLS,
  ...PDF_TOOLS,
  ...DIFF_TOOLS,
  ...INCIDENT_TOOLS,
];
