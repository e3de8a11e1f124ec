// OpenAI's own endpoint gets the Responses API, the only one that carries reasoning from step to step.
import { createOpenAI } from '@ai-sdk/openai';
import type { Connection, Wire } from '../wire.ts';
import { createSdkWire } from './wire.ts';

export function openWire(connection: Connection): Wire {
  const { OPENAI_ORG_ID: organization, OPENAI_PROJECT_ID: project } = connection.env;
  return createSdkWire(connection, {
    create: (settings) => createOpenAI({ ...settings, organization, project }).responses(connection.model),
    // Strict mode refuses optional properties. With nothing stored, reasoning comes back encrypted.
    adjust: (options) => ({
      tools: options.tools?.map((tool) => ({ ...tool, strict: false })),
      providerOptions: { openai: { store: false, strictJsonSchema: false } },
    }),
  });
}
