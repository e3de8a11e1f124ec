import { MusterError } from '../core/errors.ts';
import type { JsonSchema } from '../core/json.ts';
import type { ModelAgent } from '../core/plan.ts';
import { missingTools } from './offer.ts';
import type { Scope } from './scope.ts';

/** Only the keys in `reads` are filled in: any other braces in an instruction are just text. */
export function instructionOf(agent: ModelAgent, outputs: Map<string, string>): string {
  if (agent.reads.length === 0) return agent.instruction;
  return agent.instruction.replace(/\{([^{}?\s]+)\??\}/g, (placeholder, key: string) => {
    const isOptional = agent.reads.includes(`${key}?`);
    if (!isOptional && !agent.reads.includes(key)) return placeholder;
    const value = outputs.get(key) ?? (isOptional || placeholder.endsWith('?}') ? '' : undefined);
    if (value !== undefined) return value;
    throw new MusterError('invalid_input', `${agent.name} reads {${key}}, and no agent has stored it yet.`, {
      hint: `Give an earlier step \`output_key: ${key}\`, or write {${key}?} if it may be missing.`,
    });
  });
}

export function systemPrompt(scope: Scope, agent: ModelAgent, schema: JsonSchema | undefined): string {
  const missing = missingTools(agent);
  return [
    instructionOf(agent, scope.outputs).trim(),
    agent.addDate && `Today's date is ${new Date(scope.host.now()).toISOString().slice(0, 10)} (UTC).`,
    missing.length > 0 &&
      `These tools are not set up, and you cannot use them: ${missing.join(', ')}. ` +
        'If the task needs one, say so. Never act as if it had run.',
    // A grammar makes an answer well formed; only the prompt tells the model what the fields mean.
    schema && `Give your final answer as JSON alone, matching this JSON Schema:\n${JSON.stringify(schema)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
