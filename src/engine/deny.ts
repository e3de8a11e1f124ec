import { asText, type JsonObject } from '../core/json.ts';
import { matchesPattern } from '../core/pattern.ts';

/** Whether a rule forbids this call. With no arguments: whether one forbids every call of the tool. */
export function isDenied(rules: string[], tool: string, args: JsonObject = {}): boolean {
  return rules.some((rule) => {
    const [name = '', ...conditions] = rule.split(/:(?=\w+=)/);
    return (
      matchesPattern(name, tool) &&
      conditions.every((condition) => {
        const split = condition.indexOf('=');
        const value = args[condition.slice(0, split)];
        return value !== undefined && matchesPattern(condition.slice(split + 1), asText(value).trim());
      })
    );
  });
}
