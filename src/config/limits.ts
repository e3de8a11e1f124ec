const MIB = 1024 * 1024;

export const MAX_AGENT_FILE_BYTES = MIB;
export const MAX_TOOL_LIBRARY_BYTES = 16 * MIB;
/** What a file's aliases may add to it in all, counted in values and in characters. */
export const MAX_ALIASED_VALUES = 200_000;
export const MAX_ALIASED_CHARACTERS = 8 * MIB;
/** In one list or map of another tool's file, where each entry is compared with the others. */
export const MAX_FOREIGN_ENTRIES = 1000;
