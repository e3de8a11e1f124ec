// The fixed sentences are those of the model's chat template (Qwen3.5, Apache-2.0). A call is XML, not JSON.
import { isObject, tryParseJson, type JsonSchema } from '../../../../core/json.ts';
import type { ToolCall } from '../../../../core/message.ts';
import type { ToolInfo } from '../../../../core/tool.ts';
import { CALL_END, CALL_START, type ChatFormat, type WrittenCall } from './format.ts';
import { functionJson, spacedJson } from './spaced-json.ts';
import { toTurns } from './turns.ts';

const NO_THOUGHT = '<think>\n\n</think>\n\n';
const FUNCTION = /^\s*<function=([^>\n]+)>([\s\S]*)<\/function>\s*$/;
/** A value may itself spell the closing tag, so only one that a parameter or the end follows counts. */
const PARAMETER = /\s*<parameter=([^>\n]+)>\n?([\s\S]*?)\n?<\/parameter>(?=\s*(?:<parameter=|$))/gy;
/** The template writes these as Python does. */
const PYTHON_WORDS = new Map([
  ['True', 'true'],
  ['False', 'false'],
  ['None', 'null'],
]);

function toolSection(tools: ToolInfo[]): string {
  return `# Tools

You have access to the following functions:

<tools>
${tools.map((tool) => spacedJson(functionJson(tool))).join('\n')}
</tools>

If you choose to call a function ONLY reply in the following format with NO suffix:

<tool_call>
<function=example_function_name>
<parameter=example_parameter_1>
value_1
</parameter>
<parameter=example_parameter_2>
This is the value for the second parameter
that can span
multiple lines
</parameter>
</function>
</tool_call>

<IMPORTANT>
Reminder:
- Function calls MUST follow the specified format: an inner <function=...></function> block must be nested within <tool_call></tool_call> XML tags
- Required parameters MUST be specified
- You may provide optional reasoning for your function call in natural language BEFORE the function call, but NOT after
- If there is no function call available, answer the question like normal with your current knowledge and do not tell the user about function calls
</IMPORTANT>`;
}

function writeValue(value: unknown): string {
  if (typeof value === 'string') return value;
  const json = spacedJson(value);
  return [...PYTHON_WORDS].find(([, word]) => word === json)?.[0] ?? json;
}

function writeCall({ name, arguments: json }: ToolCall): string {
  const args = tryParseJson(json);
  const parameters = Object.entries(isObject(args) ? args : {}).map(
    ([key, value]) => `<parameter=${key}>\n${writeValue(value)}\n</parameter>\n`,
  );
  return `${CALL_START}\n<function=${name}>\n${parameters.join('')}</function>\n${CALL_END}`;
}

function takesText(schema: unknown): boolean {
  if (!isObject(schema)) return false;
  const values: unknown[] = [schema.enum, schema.const].flat();
  return (
    [schema.type].flat().includes('string') ||
    values.some((value) => typeof value === 'string') ||
    [schema.anyOf, schema.oneOf].flat().some(takesText)
  );
}

/** A value has no quotation marks, so only the tool's schema says whether `42` is a number or text. */
function readValue(text: string, key: string, { properties }: JsonSchema): string {
  const json = PYTHON_WORDS.get(text.trim()) ?? text.trim();
  const isText = takesText(isObject(properties) && properties[key]) || tryParseJson(json) === undefined;
  return isText ? JSON.stringify(text) : json;
}

function readCalls(block: string, tools: ToolInfo[]): WrittenCall[] | undefined {
  const [, name, body = ''] = FUNCTION.exec(block) ?? [];
  const parameters = [...body.matchAll(PARAMETER)];
  if (name === undefined || (parameters.length === 0 && body.trim() !== '')) return undefined;
  const schema = tools.find((tool) => tool.name === name)?.parameters ?? {};
  const fields = parameters.map(
    ([, key = '', text = '']) => `${JSON.stringify(key)}: ${readValue(text, key, schema)}`,
  );
  return [{ name, arguments: `{${fields.join(', ')}}` }];
}

export const QWEN35: ChatFormat = {
  name: 'Qwen3.5',
  turns({ system, messages, tools }) {
    const text = [tools.length > 0 && toolSection(tools), system.trim()].filter(Boolean).join('\n\n');
    const lastQuestion = messages.findLastIndex(({ role }) => role === 'user');
    return [
      ...(text ? [{ role: 'system', text } as const] : []),
      ...toTurns(messages, (message, index) => {
        const parts = [message.text.trim(), message.toolCalls.map(writeCall).join('\n')];
        // Only the turns of the task in hand have a place for thoughts.
        return (index > lastQuestion ? NO_THOUGHT : '') + parts.filter(Boolean).join('\n\n');
      }),
    ];
  },
  opening: (thinks) => (thinks ? '<think>\n' : NO_THOUGHT),
  endOfThought: '\n</think>\n\n',
  readCalls,
};
