import { createOpenAI } from '@ai-sdk/openai';
import { Agent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import { z } from 'zod';
import { API_KEY, BASE_URL, INSTRUCTION, MAX_STEPS, MODEL, read, runAll, TOOL } from './job.mjs';

const agent = new Agent({
  id: 'reader',
  name: 'reader',
  model: createOpenAI({ baseURL: BASE_URL, apiKey: API_KEY }).chat(MODEL),
  instructions: INSTRUCTION,
  tools: {
    [TOOL.name]: createTool({
      id: TOOL.name,
      description: TOOL.description,
      inputSchema: z.object({ path: z.string() }),
      execute: read,
    }),
  },
});

await runAll(async (prompt) => (await agent.generate(prompt, { maxSteps: MAX_STEPS })).text);
