import type { BuiltinTool } from '../core/tool.ts';
import { INCIDENT_TOOLS } from '../incident/tools.ts';
import { DIFF_TOOLS } from '../tools/diff/tools.ts';

/** The built-in tools that serve the bundled agents. */
export const EXTRA_BUILTINS: BuiltinTool[] = [...DIFF_TOOLS, ...INCIDENT_TOOLS];
