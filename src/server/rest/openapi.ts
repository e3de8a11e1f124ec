import * as z from 'zod/mini';
import type { JsonObject } from '../../core/json.ts';
import type { Route } from './route.ts';
import { responses } from './schemas.ts';

function media(schema: z.ZodMiniType | undefined): JsonObject | undefined {
  return schema && { schema: { ...z.toJSONSchema(schema), $schema: undefined } };
}

function operationOf({ id, path, summary, parameters = [], body, responses: own, open }: Route): JsonObject {
  const inPath = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
    name,
    in: 'path',
    required: true,
  }));
  const outcomes = Object.entries(own).map(([status, { description, json, events }]) => [
    status,
    { description, content: { 'application/json': media(json), 'text/event-stream': media(events) } },
  ]);
  return {
    operationId: id,
    summary,
    security: open ? [] : undefined,
    parameters: [...inPath, ...parameters].map((parameter) => ({ ...parameter, schema: { type: 'string' } })),
    requestBody: body && { required: true, content: { 'application/json': media(body) } },
    responses: { ...Object.fromEntries(outcomes), default: { $ref: '#/components/responses/error' } },
  };
}

export function openApiDocument(routes: Route[], version: string, needsToken: boolean): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method]: operationOf(route) };
  const description = 'A failure. With 429 and 503 comes Retry-After.';
  return {
    openapi: '3.1.0',
    info: { title: 'Muster', version },
    security: needsToken ? [{ token: [] }] : [],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { error: { description, content: { 'application/json': media(responses.error) } } },
    },
  };
}
