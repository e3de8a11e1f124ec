// The fixed sentences are those of the model's chat template (HuggingFaceTB/SmolLM3-3B, Apache-2.0). That
// template cannot be used as it is: it leaves the model's own calls out of the conversation.
import type { ToolInfo } from '../../../../core/tool.ts';
import { CALL_END, CALL_START, type ChatFormat } from './format.ts';
import { jsonCall, readJsonCalls } from './json-calls.ts';
import { toTurns } from './turns.ts';

const NO_THOUGHT = '<think>\n\n</think>\n';
const NO_INSTRUCTION = 'You are a helpful AI assistant.';

/** Muster's own. Without it the model more often calls the nearest tool for anything, or makes one call of two. */
const ADVICE =
  'If none of the functions is made for what the user asks, say so instead of calling one. When several calls are needed, make them all at once.';

function toolSection(tools: ToolInfo[]): string {
  return `### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
${tools.map(({ name, description, parameters }) => JSON.stringify({ name, description, parameters })).join('\n')}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>

${ADVICE}

`;
}

export const SMOLLM3: ChatFormat = {
  name: 'SmolLM3',
  turns({ system, messages, tools }, thinks) {
    // The template also states today's date, which would make every saved prefix useless overnight.
    const head = `## Metadata\n\nKnowledge Cutoff Date: June 2025\nReasoning Mode: ${thinks ? '/think' : '/no_think'}`;
    const text = `${head}\n\n## Custom Instructions\n\n${system.trim() || NO_INSTRUCTION}\n\n`;
    return [
      tools.length > 0
        ? { role: 'system', text: text + toolSection(tools) }
        : { role: 'system', text, isUnclosed: true },
      ...toTurns(messages, (message) => {
        const calls = message.toolCalls.map((call) => `${CALL_START}\n${jsonCall(call)}\n${CALL_END}`);
        return (thinks ? '' : NO_THOUGHT) + [message.text, ...calls].filter(Boolean).join('\n');
      }),
    ];
  },
  opening: (thinks) => (thinks ? '<think>\n' : NO_THOUGHT),
  endOfThought: '\n</think>\n',
  readCalls: readJsonCalls,
};
