import { API_KEY, BASE_URL, INSTRUCTION, MODEL, read, runAll, TOOL } from './job.mjs';

const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };
const tools = [{ type: 'function', function: { ...TOOL, parameters } }];

await runAll(async (prompt) => {
  const messages = [
    { role: 'system', content: INSTRUCTION },
    { role: 'user', content: prompt },
  ];
  for (;;) {
    const response = await fetch(`${BASE_URL}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${API_KEY}` },
      body: JSON.stringify({ model: MODEL, messages, tools }),
    });
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      messages.push({ role: 'tool', tool_call_id: id, content: await read(JSON.parse(call.arguments)) });
    }
  }
});
