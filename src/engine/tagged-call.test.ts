import { expect, test } from 'vitest';
import { isToolCallAsText } from './tagged-call.ts';

test.each([
  ['<function=echo>{}</function>', true],
  ['<function name="echo">', true],
  ['{"name": "echo", "arguments": {}}', true],
  ['It prints <function main at 0x7f3a>, because it is never called.', false],
  ['{"findings": [{"quote": "strip(<tool_call>)"}]}', false],
])('%j is a tool call: %s', (text, expected) => {
  expect(isToolCallAsText(text, ['echo'])).toBe(expected);
});
