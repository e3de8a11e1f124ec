import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAgentFile } from './agent-file.ts';

const HEAD = 'name: a\ninstruction: Help.\n';
const parse = (text: string) => parseAgentFile(text, 'agent.yaml');

describe('a mistake is reported once, at its place, with its fix', () => {
  test.each([
    ['a typo', 'name: a\ninstructions: Help.', [2, 1], /Did you mean `instruction`/],
    ["another tool's word", 'name: a\nsystem_prompt: Help.', [2, 1], /Did you mean `instruction`/],
    ['a missing key', 'name: a', [1, 1], /`instruction` is missing/],
    ['an empty file', '# nothing yet\n', [1, 1], /is empty.*`name:`/],
    ['a tab', `${HEAD}limits:\n\tsteps: 3\n  tokens: 4`, [4, 1], /tab.*spaces/],
    ['a no-break space', `${HEAD}limits:\n\u00a0\u00a0steps: 3`, [4, 1], /no-break space/],
    ['a no-break space after a key', 'name:\u00a0a\ninstruction: Help.', [1, 1], /no-break space/],
    ['a duplicate key', `${HEAD}name: b`, [3, 1], /Duplicate key `name`/],
    ['merge markers', `${HEAD}<<<<<<< HEAD\nversion: 1\n=======\n>>>>>>> b`, [3, 1], /unfinished merge/],
    ['curly quotes', `${HEAD}description: “Helps”`, [3, 14], /straight quotes/],
    ['a colon in plain text', 'name: a\ninstruction: Note: help', [2, 14], /in quotes/],
    ['a bare variable in braces', `${HEAD}model: { name: \${MODEL} }`, [3, 17], /needs quotes/],
    ['a second document', `${HEAD}---\n${HEAD}`, [4, 1], /second YAML document/],
    ['a name with a space', 'name: my agent\ninstruction: Help.', [1, 7], /Try `my-agent`/],
    ['text for a list', `${HEAD}tools: read_file`, [3, 8], /must be a list.*brackets/],
    ['a number out of range', `${HEAD}limits: { steps: 0 }`, [3, 18], /at least 1/],
    ['an unknown kind', 'name: a\nkind: pannel', [2, 7], /Did you mean `panel`/],
    ["a panel's key", `${HEAD}members: [b]`, [3, 1], /add `kind: panel`/],
    ['a typo in a server', `${HEAD}mcp_servers:\n  s: { url: x, header: {} }`, [4, 16], /`headers`/],
    ['a wrong schema type', `${HEAD}output_schema: { type: strng }`, [3, 24], /Did you mean `string`/],
    ['a dangling $ref', `${HEAD}output_schema: { $ref: "#/$defs/a" }`, [3, 24], /points at nothing/],
    [
      'a broken pattern',
      `${HEAD}tests:\n  - { input: x, expect: { matches: "(" } }`,
      [4, 36],
      /regular expr/,
    ],
    [
      'two `otherwise`',
      `${HEAD}sub_agents:\n- { name: b, when: otherwise }\n- { name: c, when: otherwise }`,
      [5, 20],
      /Only one/,
    ],
    [
      'an empty `when`',
      `${HEAD}sub_agents:\n- { name: b, when: { field: x } }`,
      [4, 20],
      /nothing to look for/,
    ],
    ['twin sub-agents', `${HEAD}sub_agents:\n- name: b\n- name: b`, [5, 9], /Two sub-agents/],
    ['twin members', 'kind: panel\nname: p\nmembers: [a, { name: a }]', [3, 22], /Two members/],
    ['a quorum too high', 'kind: panel\nname: p\nmembers: [a]\nquorum: 2', [4, 9], /never be met/],
    ['a newer format', 'format: 2\nname: a\nnovelty: 1', [1, 9], /format 2.*Update/],
  ])('%s', async (_, text, [line, column], words) => {
    const { config, diagnostics } = await parse(text);
    expect(config).toBeUndefined();
    expect(diagnostics).toMatchObject([
      { severity: 'error', line, column, excerpt: text.split('\n')[line! - 1] },
    ]);
    expect(`${diagnostics[0]!.message} ${diagnostics[0]!.hint}`).toMatch(words);
  });
});

test('problems of every kind are reported together, in order', async () => {
  const { diagnostics } = await parse(
    'name: a b\ninstructions: x\nlimits: { steps: many }\nlimits: { steps: many }\nsub_agents: [{ name: b }, { name: b }]',
  );
  expect(diagnostics.map(({ line }) => line)).toEqual([1, 2, 4, 4, 5]);
});

test('values are read as they were meant, whatever type YAML guessed', async () => {
  const { config } = await parse(
    `${HEAD}version: 1.10\ntools:\nadd_date: yes\nlimits: { steps: "20" }\nsub_agents: [{ name: b, when: { contains: [007, true] } }]`,
  );
  expect(config).toEqual({
    name: 'a',
    instruction: 'Help.',
    version: '1.10',
    add_date: true,
    limits: { steps: 20 },
    sub_agents: [{ name: 'b', when: { contains: ['007', 'true'] } }],
  });
});

test('anchors and merge keys work, and each copy is checked by itself', async () => {
  const { config } = await parse(
    `${HEAD}metadata: { base: &base { command: node, args: [1] } }\nmcp_servers:\n  s: { <<: *base, command: deno }`,
  );
  expect(config).toMatchObject({
    metadata: { base: { args: [1] } },
    mcp_servers: { s: { command: 'deno', args: ['1'] } },
  });
});

test.each([
  'model: { api_kye: hunter2hunter2 }',
  'model: { api_key:hunter2hunter2 }',
  'model: { api_key: "hunter2hunter2, temperature: hot }',
  'model:\n  api_key:\n\thunter2hunter2',
  'mcp_servers: { s: { command: x, arg: [--token, hunter2hunter2] } }',
  'mcp_servers: { s: { url: "https://h.test/?access_token=hunter2hunter2", typo: 1 } }',
  'mcp_servers: { s: { url: "https://me:hunter2hunter2@h.test", typo: 1 } }',
  'mcp_servers: { s: { url: x, header: { X-Auth: Bearer hunter2hunter2 } } }',
])('no diagnostic shows the secret in %j', async (text) => {
  const { diagnostics } = await parse(HEAD + text);
  expect(diagnostics).not.toEqual([]);
  expect(JSON.stringify(diagnostics)).not.toContain('hunter2');
});

describe('limits', () => {
  const doubling = Array.from({ length: 30 }, (_, n) => `  a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join(
    '\n',
  );

  test.each([
    ['size', `${HEAD}description: ${'x'.repeat(1024 ** 2)}`, /limit of 1 MiB/],
    ['nesting', `${HEAD}metadata: ${'['.repeat(500_000)}`, /64 levels/],
    ['aliases that double', `${HEAD}metadata:\n  a0: &a0 x\n${doubling}`, /aliases expand/],
    [
      'aliases of a long text',
      `${HEAD}metadata: { a: &a ${'x'.repeat(500_000)}, b: [${'*a, '.repeat(20)}] }`,
      /aliases expand/,
    ],
    ['an alias inside itself', `${HEAD}metadata: &m { self: *m }`, /64 levels/],
  ])('%s', async (_, text, message) => {
    expect((await parse(text)).diagnostics).toMatchObject([
      { severity: 'error', message: expect.stringMatching(message) },
    ]);
  });
});

test('any text gives an agent or an error, and never throws', async () => {
  const piece = fc.constantFrom(
    ...'name: a|instruction: |tools|sub_agents|agents|kind: panel|when|\n|\n  |- |: |[|]|{|}|, |&a |*a|<<|"|\t|---|1|__proto__|!!set '.split(
      '|',
    ),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 25, size: 'max' }), async (pieces) => {
      const { config, diagnostics } = await parse(pieces.join(''));
      expect(config === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    }),
    { seed: 1, numRuns: 500 },
  );
});
