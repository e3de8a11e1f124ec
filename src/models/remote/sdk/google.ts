// The SDK turns schemas into Google's older OpenAPI form, which loses or refuses much that tools declare.
// So it is shown none, and they go into the fields that take JSON Schema itself.
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { JsonObject } from '../../../core/json.ts';
import type { ModelRequest } from '../../../core/model.ts';
import type { Connection, Wire } from '../wire.ts';
import { createSdkWire } from './wire.ts';

function withSchemas(json: string, { tools, schema }: ModelRequest): string {
  const body = JSON.parse(json) as { tools?: unknown; generationConfig?: JsonObject };
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  if (tools.length > 0) body.tools = [{ functionDeclarations }];
  if (schema) {
    const responseJsonSchema = { ...schema, $schema: undefined };
    body.generationConfig = {
      ...body.generationConfig,
      responseMimeType: 'application/json',
      responseJsonSchema,
    };
  }
  return JSON.stringify(body);
}

export function openWire(connection: Connection): Wire {
  return createSdkWire(connection, {
    create: (settings) => createGoogleGenerativeAI(settings)(connection.model),
    adjust: () => ({ tools: undefined, responseFormat: undefined }),
    editBody: withSchemas,
  });
}
