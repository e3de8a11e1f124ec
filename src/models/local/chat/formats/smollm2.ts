// The model's chat template knows nothing of tools. The fixed sentences are those that it was trained on, from
// its model card (HuggingFaceTB/SmolLM2-1.7B-Instruct, Apache-2.0).
import type { ToolInfo } from '../../../../core/tool.ts';
import { CALL_END, CALL_START, type ChatFormat } from './format.ts';
import { jsonCall, readJsonCalls } from './json-calls.ts';
import { functionJson, spacedJson } from './spaced-json.ts';
import { toTurns } from './turns.ts';

const NO_INSTRUCTION = 'You are a helpful AI assistant.';

function toolSection(tools: ToolInfo[]): string {
  return [
    'You are an expert in composing functions. You are given a question and a set of possible functions. ',
    'Based on the question, you will need to make one or more function/tool calls to achieve the purpose. ',
    'If none of the functions can be used, point it out and refuse to answer. ',
    'If the given question lacks the parameters required by the function, also point it out.',
    '',
    'You have access to the following tools:',
    `<tools>${spacedJson(tools.map(functionJson))}</tools>`,
    '',
    'The output MUST strictly adhere to the following format, and NO other text MUST be included.',
    "The example format is as follows. Please make sure the parameter type is correct. If no function call is needed, please make the tool calls an empty list '[]'.",
    '<tool_call>[',
    '{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},',
    '... (more tool calls as required)',
    ']</tool_call>',
  ].join('\n');
}

export const SMOLLM2: ChatFormat = {
  name: 'SmolLM2',
  turns({ system, messages, tools }) {
    const parts = [system.trim(), tools.length > 0 && toolSection(tools)].filter(Boolean);
    return [
      { role: 'system', text: parts.join('\n\n') || NO_INSTRUCTION },
      ...toTurns(messages, ({ text, toolCalls }) =>
        toolCalls.length > 0
          ? `${text}${CALL_START}[${toolCalls.map(jsonCall).join(', ')}]${CALL_END}`
          : text,
      ),
    ];
  },
  opening: () => '',
  readCalls: readJsonCalls,
};
