import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import { z } from 'zod';
import { API_KEY, BASE_URL, INSTRUCTION, MAX_STEPS, MODEL, read, runAll, TOOL } from './job.mjs';

setTracingDisabled(true);
const runner = new Runner({
  modelProvider: new OpenAIProvider({ baseURL: BASE_URL, apiKey: API_KEY, useResponses: false }),
  tracingDisabled: true,
});
const agent = new Agent({
  name: 'reader',
  model: MODEL,
  instructions: INSTRUCTION,
  tools: [tool({ ...TOOL, parameters: z.object({ path: z.string() }), execute: read })],
});

await runAll(async (prompt) => (await runner.run(agent, prompt, { maxTurns: MAX_STEPS })).finalOutput);
