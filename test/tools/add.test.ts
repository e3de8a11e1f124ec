import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readToolLibrary } from '../../src/config/tool-library.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { fixture, library, serve, toolsOf } from './support.ts';

const add = (box: Sandbox, from: string, ...more: string[]) =>
  box.muster(['tools', 'add', '--json', '--from', from, ...more]);
const entriesOf = (box: Sandbox) => readToolLibrary(box.path('tool_library.yaml')).tools;

describe('from a list', () => {
  test('adds no twin and nothing twice, and its tools are then listed and found', async () => {
    const list = [
      { name: 'getOrder', description: 'Get an order by number' },
      { name: 'shop.refund order', description: 'Pays a customer back.' },
      { type: 'function', function: { name: 'long'.repeat(100), description: 'Rings the bell.' } },
    ];
    const box = sandbox({
      ...library({ lookup_order: { description: 'Finds an order by its number.', command: ['true'] } }),
      'list.json': `\uFEFF${JSON.stringify(list)}`,
    });
    expect((await add(box, 'list.json')).json).toMatchObject({
      added: ['shop_refund_order', expect.stringMatching(/^longlong/)],
      skipped: [{ name: 'getOrder', twin: 'lookup_order' }],
    });
    expect((await add(box, 'list.json')).json.added).toEqual([]);
    expect((await box.muster(['tools', 'search', 'refunds', '--limit', '1', '--json'])).json).toMatchObject([
      { name: 'shop_refund_order', description: 'Pays a customer back.', score: 1, status: 'needs_review' },
    ]);
    expect((await box.muster(['tools', 'list'])).stdout).toMatch(
      /lookup_order +command +Finds.*read_file +built-in/s,
    );
  });

  test.each([
    ['[{"description": "A."}]', /Item 1 .* has no name/],
    ['[{"name": "a"', /list\.json:1/],
    ['{"name": "a"}', /neither an OpenAPI document nor a list/],
  ])('refuses %s, and writes nothing', async (content, message) => {
    const box = sandbox({ 'list.json': content });
    const { code, json } = await add(box, 'list.json');
    expect([code, json.error.message]).toEqual([2, expect.stringMatching(message)]);
    expect(existsSync(box.path('tool_library.yaml'))).toBe(false);
  });
});

describe('from an MCP server', () => {
  test('gives tools that run, binds one that was waiting, and keeps secrets out', async () => {
    const box = sandbox({
      ...library({ charge: { description: 'Takes the money.', status: 'needs_review' } }),
      'sub folder/server.mjs': `import ${JSON.stringify(fixture('stdio.mjs'))};`,
    });
    box.env.TOKEN = 'hunter2hunter2';
    const args = ['tools', 'add', '--json', '--from', 'node ./server.mjs', '--env', 'TOKEN'];
    const { json } = await box.muster(args, { cwd: box.path('sub folder') });
    expect(json).toMatchObject({
      added: expect.arrayContaining(['echo', 'orders_count']),
      bound: ['charge'],
    });
    expect(entriesOf(box).charge).toMatchObject({
      status: 'needs_review',
      mcp: { env: { TOKEN: '${TOKEN}' } },
    });
    const tools = await toolsOf(box, { tools: ['orders_count'] });
    expect(await tools.call('orders_count')).toMatchObject({ data: { count: 3 } });

    expect((await box.muster(args, { cwd: box.path('sub folder') })).json.added).toEqual([]);
    expect((await add(box, 'node x.js', '--env', 'TOKEN=hunter2hunter2')).json.error.message).toContain(
      'secret',
    );
  });
});

describe('from an OpenAPI document', () => {
  const document = (url: string) => `
openapi: 3.0.3
info: { title: Pet Shop }
servers: [{ url: "${url}/{version}", variables: { version: { default: v1 } } }]
security: [{ bearer: [] }]
paths:
  /pets/{pet id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: showPet
      summary: Shows a pet
      security: [{ key: [] }]
      parameters:
        - { name: tag, in: query, schema: { type: array, items: { type: string } } }
        - { name: filter, in: query, style: deepObject, schema: { properties: { age: { type: integer } } } }
    patch:
      requestBody: { required: true, content: { application/json: { schema: { $ref: "./pet.yaml#/Pet" } } } }
    put: { operationId: upload, requestBody: { content: { multipart/form-data: {} } } }
    delete: { operationId: broken, parameters: [{ $ref: "#/nowhere" }] }
  /x/\${HOME}:
    get: { operationId: read_file, security: [] }
components:
  parameters:
    id: { name: pet id, in: path, required: true, schema: { type: string } }
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    key: { type: apiKey, in: header, name: X-API-Key }
`;
  const PET = `
Named: { required: [name], properties: { name: { type: string } } }
Pet:
  allOf:
    - $ref: "#/Named"
    - required: [id]
      properties:
        id: { type: integer, readOnly: true }
        age: { type: integer, nullable: true, default: 1 }
        mother: { $ref: "#/Pet" }
`;

  test('gives working tools with their credentials as variables, and says what it left out', async () => {
    const { url, requests } = await serve();
    const box = sandbox({ 'api.yaml': document(url), 'pet.yaml': PET });
    expect((await add(box, 'api.yaml')).json).toMatchObject({
      added: ['showPet', 'patch_pets_pet_id', 'openapi_read_file'],
      skipped: [
        { name: 'upload', reason: expect.stringContaining('multipart') },
        { name: 'broken', reason: expect.stringContaining('#/nowhere') },
      ],
      variables: ['OPENAPI_PET_SHOP_API_KEY', 'OPENAPI_PET_SHOP_TOKEN'],
    });
    const { showPet, patch_pets_pet_id: patch } = entriesOf(box);
    expect([showPet.read_only, patch.read_only]).toEqual([true, undefined]);
    expect(patch.parameters).toMatchObject({
      required: ['pet_id', 'name'],
      properties: { age: { type: ['integer', 'null'] } },
    });

    Object.assign(box.env, { OPENAPI_PET_SHOP_API_KEY: 'key', OPENAPI_PET_SHOP_TOKEN: 'token' });
    const tools = await toolsOf(box, { tools: ['showPet', 'patch_pets_pet_id', 'openapi_read_file'] });
    await tools.call('showPet', { pet_id: 'a b', tag: ['x', 'y'], filter_age: 2 });
    await tools.call('patch_pets_pet_id', { pet_id: '7', name: 'Rex' });
    await tools.call('openapi_read_file', { HOME: 'y' });
    expect(requests).toMatchObject([
      { method: 'GET', url: '/v1/pets/a%20b?tag=x&tag=y&filter%5Bage%5D=2', headers: { 'x-api-key': 'key' } },
      {
        method: 'PATCH',
        url: '/v1/pets/7',
        body: '{"name":"Rex"}',
        headers: { authorization: 'Bearer token' },
      },
      { url: '/v1/x/%24y' },
    ]);
  });

  test('reads Swagger 2 from a URL, which is then the address of the API', async () => {
    const parameters = [{ name: 'note', in: 'formData', type: 'string', required: true }];
    const swagger = {
      swagger: '2.0',
      basePath: '/api',
      paths: { '/notes': { post: { operationId: 'jot', parameters } } },
    };
    const { url, requests } = await serve((_, response) => response.end(JSON.stringify(swagger)));
    const box = sandbox();
    expect((await add(box, `${url}/api-docs`)).json.added).toEqual(['jot']);
    await (await toolsOf(box, { tools: ['jot'] })).call('jot', { note: 'a&b' });
    expect(requests.at(-1)).toMatchObject({ method: 'POST', url: '/api/notes', body: 'note=a%26b' });
  });
});
