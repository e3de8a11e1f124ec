import { HumanMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { Annotation } from '@langchain/langgraph';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { z } from 'zod';
import { API_KEY, BASE_URL, INSTRUCTION, MAX_STEPS, MODEL, read, runAll, TOOL } from './job.mjs';

// The usual reducer replaces messages by id, and all scripted replies have the same one. This one is cheaper.
const appended = Annotation({ reducer: (earlier, added) => earlier.concat(added), default: () => [] });

const agent = createReactAgent({
  stateSchema: Annotation.Root({ messages: appended }),
  llm: new ChatOpenAI({ model: MODEL, apiKey: API_KEY, configuration: { baseURL: BASE_URL } }),
  prompt: INSTRUCTION,
  tools: [tool(read, { ...TOOL, schema: z.object({ path: z.string() }) })],
});

await runAll(async (prompt) => {
  const { messages } = await agent.invoke(
    { messages: [new HumanMessage(prompt)] },
    { recursionLimit: 2 * MAX_STEPS },
  );
  return messages.at(-1).content;
});
