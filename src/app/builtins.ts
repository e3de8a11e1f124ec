import type { BuiltinTool } from '../core/tool.ts';

/** Built-in tools that live outside `tools/`, which knows nothing of them. */
export const EXTRA_BUILTINS: BuiltinTool[] = [];
