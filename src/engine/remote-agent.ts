import { MusterError } from '../core/errors.ts';
import { inputAsPrompt } from '../core/input.ts';
import { parseModelJson } from '../core/json.ts';
import type { ModelAgent } from '../core/plan.ts';
import { answerWith, spokenPart } from './conversation.ts';
import { childScope, type Answer, type Scope, type Task } from './scope.ts';
import { callTool } from './use-tool.ts';

/** All that the other side needs, as one message. */
function messageFor({ input, history, outputSchema }: Task): string {
  const earlier = spokenPart(history).map(({ role, text }) => `${role}: ${text}`);
  return [
    earlier.length > 0 && `<conversation>\n${earlier.join('\n')}\n</conversation>`,
    inputAsPrompt(input),
    outputSchema && `Answer with JSON alone, which fits this schema: ${JSON.stringify(outputSchema)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/**
 * Like any delegation, it needs no approval. It may have effects all the same, so its call is not
 * read-only, and a resumed run does not repeat it unasked.
 */
export async function runRemoteAgent(scope: Scope, { id, name }: ModelAgent, task: Task): Promise<Answer> {
  const use = { agent: id, tool: name, args: { task: messageFor(task) }, readOnly: false };
  const { text, isError } = await callTool(childScope(scope, 'remote'), use);
  if (isError) {
    throw new MusterError('tool_failed', `The remote agent ${name} gave no answer. ${text}`, {
      hint: 'Check its address and its headers under sub_agents, and that it is running.',
    });
  }
  if (!task.outputSchema) return answerWith(task, { output: text, text });
  const output = parseModelJson(text);
  const problems =
    output === undefined ? ['It is not JSON.'] : scope.host.parsers.schemaProblems(task.outputSchema, output);
  if (problems.length === 0) return answerWith(task, { output, text });
  throw new MusterError(
    'invalid_output',
    `The answer of ${name} does not match the schema. ${problems.join(' ')}`,
    {
      hint: 'Let the model delegate to it, with no `when` or `handoff`, so that the model gives the answer its shape.',
    },
  );
}
