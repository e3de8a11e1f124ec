import type { BuiltinTool } from '../core/tool.ts';
import { INCIDENT_TOOLS } from '../incident/tools.ts';
import { DATABASE_TOOLS } from '../tools/database/tools.ts';
import { DIFF_TOOLS } from '../tools/diff/tools.ts';
import { PDF_TOOLS } from '../tools/pdf/tools.ts';

/** The built-in tools that serve the bundled agents. */
export const EXTRA_BUILTINS: BuiltinTool[] = [
  ...DATABASE_TOOLS,
  ...PDF_TOOLS,
  ...DIFF_TOOLS,
  ...INCIDENT_TOOLS,
];
