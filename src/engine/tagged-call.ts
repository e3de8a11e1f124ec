import { isObject, tryParseJson } from '../core/json.ts';

/** How the common chat templates open a tool call. It leaks as text when a server does not parse it. */
export const TOOL_CALL_TAG: RegExp =
  /<\|?(?:tool_calls?|tool_use|tool_code|function_calls?|python_tag)\|?>|<function[=\s]|<invoke\s+name=|\[TOOL_CALLS\]|<｜tool▁call/i;

export function isToolCallAsText(text: string, tools: string[]): boolean {
  // An answer may quote such a tag as code.
  if (TOOL_CALL_TAG.test(text.replace(/```[\s\S]*?```|`[^`\n]*`/g, ''))) return true;
  const bare = text.trim().replace(/^```\w*|```$/g, '');
  if (!/^\s*[[{]/.test(bare)) return false;
  const call: unknown = [tryParseJson(bare)].flat()[0];
  return isObject(call) && tools.includes(String(call.name)) && ('arguments' in call || 'parameters' in call);
}
