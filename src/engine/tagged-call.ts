import { TOOL_CALL_TAG } from '../core/answer-text.ts';
import { asText, isObject, tryParseJson } from '../core/json.ts';

export function isToolCallAsText(text: string, tools: string[]): boolean {
  // An answer may quote such a tag as code, or inside a JSON string.
  if (tryParseJson(text) === undefined && TOOL_CALL_TAG.test(text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '')))
    return true;
  const bare = text.trim().replace(/^```\w*|```$/g, '');
  if (!/^\s*[[{]/.test(bare)) return false;
  const call: unknown = [tryParseJson(bare)].flat()[0];
  return isObject(call) && tools.includes(asText(call.name)) && ('arguments' in call || 'parameters' in call);
}
