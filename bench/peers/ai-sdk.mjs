import { createOpenAI } from '@ai-sdk/openai';
import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';
import { API_KEY, BASE_URL, INSTRUCTION, MAX_STEPS, MODEL, read, runAll, TOOL } from './job.mjs';

const agent = {
  model: createOpenAI({ baseURL: BASE_URL, apiKey: API_KEY }).chat(MODEL),
  system: INSTRUCTION,
  tools: {
    [TOOL.name]: tool({
      description: TOOL.description,
      inputSchema: z.object({ path: z.string() }),
      execute: read,
    }),
  },
  stopWhen: stepCountIs(MAX_STEPS),
  experimental_telemetry: { isEnabled: false },
};

await runAll(async (prompt) => (await generateText({ ...agent, prompt })).text);
