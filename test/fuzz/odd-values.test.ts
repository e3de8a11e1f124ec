// The right answers for what JavaScript itself trips over: its own keys, deep values and broken Unicode.
import { createRedactor } from '../../src/core/secrets/redactor.ts';
import { describe, expect, test } from 'vitest';
import { parseLockfile } from '../../src/resolver/installs/lockfile.ts';
import { findLiteralSecrets } from '../../src/resolver/publish/literal-secrets.ts';
import { normalAddress } from '../../src/resolver/registries/address.ts';
import { parseAgentFile } from '../../src/config/agent-file.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { parseToolLibrary } from '../../src/config/tool-library.ts';
import { schemaProblems } from '../../src/parsers/json-schema.ts';
import { tryParseJson } from '../../src/core/json.ts';
import { expandVariables } from '../../src/core/variables.ts';
import { judge } from '../../src/engine/panel/judge.ts';
import { StructuredMemory } from '../../src/engine/panel/memory.ts';
import { isToolCallAsText } from '../../src/engine/tagged-call.ts';
import { buildRequest } from '../../src/tools/kinds/http-request.ts';
import { toolsOfOpenApi } from '../../src/tools/sources/openapi.ts';
import { sandbox } from '../support/sandbox.ts';
import { LOCKFILE } from './seeds.ts';
import { telemetryOf } from './telemetry.ts';

const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);

describe('nesting', () => {
  test('JSON may have 256 levels', () => {
    expect(JSON.stringify(tryParseJson(` ${nested(256)}`))).toBe(nested(256));
    expect(tryParseJson(nested(257))).toBeUndefined();
  });

  test.each([
    ['a.json', `{"logs": ${nested(20_000)}}`, 256],
    ['values.yaml', `a:\n${'- '.repeat(20_000)}b\nc: 1`, 64],
  ])('deep telemetry in %s becomes a note', async (name, text, limit) => {
    expect([...(await telemetryOf(name, text)).notes]).toEqual([
      `${name} was not read: it is nested more than ${limit} levels deep.`,
    ]);
  });

  test('a file that is too deep to check for secrets is refused', () => {
    expect(() => findLiteralSecrets('a.json', Buffer.from(nested(65_000)), [])).toThrow('cannot be checked');
  });
});

describe("JavaScript's own keys", () => {
  const UNPRINTABLE = '{"toString": 1}';

  test('a map with its own toString is a wrong value like any other', () => {
    expect(() => parseSettings(`format: ${UNPRINTABLE}`, 'settings.yaml')).toThrow('`format` must be `1`');
    expect(parseLockfile(LOCKFILE.replace('"1.2.3"', UNPRINTABLE)).problems).toMatchObject([
      { line: 3, kind: 'unreadable' },
    ]);
    expect(isToolCallAsText(`{"name": ${UNPRINTABLE}, "arguments": {}}`, ['shell'])).toBe(false);
    const claim = { label: 'A', description: '', confidence: 1, severity: 'low', signals: [{ toString: 1 }] };
    expect(judge({ findings: [claim] }, new StructuredMemory()).dropped).toEqual([
      { label: 'A', reason: 'it cites a signal that does not exist: {"toString":1}' },
    ]);
  });

  test('constructor is not a variable that is set', () => {
    expect(expandVariables('${constructor:-none}', process.env, 'url')).toBe('none');
    expect(() => expandVariables('${toString}', {}, 'url')).toThrow('toString is not set');
  });

  test.each([
    ['mcp_servers: { __proto__: 5 }', 'JavaScript reserves the key `__proto__`.'],
    ['output_schema: { type: constructor }', 'is not a type. Use object, array'],
    ['output_schema: { $ref: "#/constructor" }', 'points at nothing'],
  ])('%s is an error', async (line, expected) => {
    const { diagnostics } = await parseAgentFile(`name: a\ninstruction: b\n${line}`, 'a.yaml');
    expect(diagnostics.map(({ message, hint }) => `${message} ${hint}`)).toEqual([
      expect.stringContaining(expected),
    ]);
  });

  test("another tool's file cannot bring __proto__ in as a name", async () => {
    const withServer = (keys: string) =>
      parseAgentFile(`agents: { root: { toolsets: [{ type: mcp, command: a, ${keys} }] } }`, 'team.yaml');
    expect((await withServer('name: __proto__')).config).toHaveProperty('mcp_servers.proto.command', 'a');
    expect((await withServer('env: [__proto__=1]')).diagnostics).toContainEqual(
      expect.objectContaining({ severity: 'error', message: expect.stringContaining('JavaScript reserves') }),
    );
  });

  test('a library has no tool under __proto__', () => {
    expect(Object.keys(parseToolLibrary('tools: { __proto__: 5 }', 'tools.yaml').tools)).toEqual([]);
  });

  test("constructor can be a parameter in an API's path", () => {
    const { candidates } = toolsOfOpenApi({ paths: { '/teams/{constructor}': { get: {} } } }, 'api.json');
    expect(candidates[0].definition).toMatchObject({
      parameters: { required: ['constructor'] },
      http: { url: '${OPENAPI_URL}/teams/{constructor}' },
    });
  });
});

describe('what a URI cannot hold', () => {
  test('half of a surrogate pair is sent as the replacement character', () => {
    const filling = { env: {}, parameters: { a: {} }, args: { a: '😀\uD800' } };
    const { url } = buildRequest({ url: 'http://localhost/{a}', query: { q: '{a}' } }, filling);
    expect(decodeURIComponent(url.pathname + url.search)).toBe('/😀\uFFFD?q=😀\uFFFD');
  });

  test('a secret that holds one is still hidden', () => {
    expect(createRedactor(['password\uD800'])('is password\uD800')).toBe('is [redacted]');
  });

  test('a model is told of one in a key', () => {
    expect(schemaProblems({ additionalProperties: false }, { '\uD800': 1 })).toEqual([
      'A key is not valid Unicode text.',
    ]);
  });

  test('a bare % in a reference stands for itself', () => {
    const document = { paths: { '/a': { $ref: '#/100%' } }, '100%': { get: { operationId: 'all' } } };
    expect(toolsOfOpenApi(document, 'api.json').candidates).toMatchObject([{ name: 'all' }]);
  });

  test('a broken file URL is no address', () => {
    expect(() => normalAddress(sandbox().workspace(), 'file://[/a')).toThrow('not the address of a registry');
  });
});

test.each([
  [{ $ref: '#' }, 'It refers to itself without end.'],
  [{ $ref: '#missing' }, 'Unresolved $ref'],
  [{ patternProperties: { '(': {} } }, 'Invalid regular expression'],
])('the schema %j is refused with a reason', (schema, reason) => {
  expect(() => schemaProblems(schema, { a: 1 })).toThrow(`A JSON Schema cannot be used. ${reason}`);
});

test('a span that no date can hold is skipped', async () => {
  const spans = [{ traceID: 't', spanID: 's', startTime: 1e30, duration: 1 }];
  const { notes } = await telemetryOf('spans.json', JSON.stringify({ spans }));
  expect([...notes]).toEqual([expect.stringContaining('skipped 1 span')]);
});
