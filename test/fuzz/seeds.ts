// Sound inputs that reach far into each parser.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../src/system/package.ts';
import { asFiles, LOG_EXPORTS, METRIC_EXPORTS, TRACE_EXPORTS } from '../incident/exports.ts';
import { firing, fromPagerDuty } from '../incident/notices.ts';
import { simulate } from '../incident/simulate.ts';

const json = (value: unknown) => JSON.stringify(value);
const example = (name: string) =>
  readFileSync(join(packageRoot(), 'examples', 'incident', name), 'utf8')
    .split('\n', 60)
    .join('\n');
const HASH = `sha256-${'0'.repeat(64)}`;

export const AGENT = `format: 1
name: router
version: 1.0
model: { provider: openai, name: small, api_key: "\${KEY:-none}", temperature: 0.5 }
instruction: |
  Route the ticket.
tools: [read_file, shell]
deny: ["shell:command=rm *"]
limits: &limits { steps: 5, seconds: 60 }
mcp_servers:
  files: { command: node, args: [server.js, --token, "\${TOKEN}"], env: { MODE: quiet } }
sub_agents:
  - name: billing
    when: { field: subject, contains: [Billing, Invoice] }
  - { name: rest, agent: ./rest.yaml, when: otherwise }
output_schema: { type: object, properties: { a: { $ref: "#/$defs/a" } }, $defs: { a: { type: string } } }
agents:
  - { kind: panel, name: jury, members: [a, { name: b, tool: c }], quorum: 2, limits: *limits }
  - { kind: sequence, name: chain, steps: [a, b], repeat: 2 }
tests:
  - { input: Hello, stubs: { shell: done }, expect: { matches: "^a+$", calls: [shell] } }
metadata: { owner: support }
`;

export const FOREIGN_AGENTS = [
  `agents:
  root:
    model: fast
    instruction: Lead the team.
    sub_agents: [helper]
    max_iterations: 5
    toolsets:
      - { type: filesystem, tools: [read_file], deny_list: [secrets/key] }
      - { type: mcp, command: npx, args: [-y, server], tools: ["find, get"], env: ["A=\${env.B || 'c'}"] }
  helper: { model: openai/small, structured_output: { schema: { type: object } } }
models:
  fast: { provider: groq, model: small, temperature: 0.2, token_key: KEY }
permissions: { deny: ["shell:cmd=rm*", "mcp:server:get", "write_*"] }
`,
  `systemPrompt:
  contributors:
    - { id: main, type: static, priority: 1, content: Help. }
    - { type: file, files: [notes.md] }
llm: { provider: openai, model: small, apiKey: $KEY, maxIterations: 5 }
mcpServers:
  web: { type: sse, url: "http://127.0.0.1/mcp", headers: { A: b }, timeout: 3000 }
  other: { command: dexto, args: [--mode, mcp, --agent, other.yml] }
tools:
  - { type: process-tools, blockedCommands: [rm] }
  - { type: agent-spawner, allowedAgents: [other] }
permissions: { mode: manual, toolPolicies: { alwaysDeny: [mcp--web--get, "bash_exec--git *", read_file] } }
`,
  `agent_class: LlmAgent
name: writer
model: gemini-2.5-flash
instruction: Improve {draft} with {{notes?}}.
generate_content_config: { temperature: 1, max_output_tokens: 100 }
sub_agents:
  - config_path: critic.yaml
tools:
  - name: exit_loop
  - { name: McpToolset, args: { stdio_server_params: { command: uvx, args: [time] }, tool_filter: [now] } }
`,
];

export const FRONT_MATTER = [
  '---\nname: tester\ndescription: Runs the tests\ntools: Read, Grep, Bash(git diff:*)\nmodel: sonnet\n---\nTest.\n',
  `---
name: lead
description: Use it when: tests fail
tools: [Read, "Agent(a, b)", web/fetch, db/query]
disallowedTools: Write(./secrets/*), WebFetch(domain:example.com), mcp__db__drop
mcp-servers:
  db: { command: node, args: [db.js], env: { KEY: "\${{ secrets.KEY }}" }, tools: [query] }
maxTurns: 5
---
Lead.
`,
];

export const TOOL_LIBRARY = `tools:
  count:
    description: Counts lines
    parameters: { type: object, properties: { path: { type: string, pattern: "^a" } }, required: [path] }
    command: [wc, -l, "{path}"]
  post: { description: Posts, http: { url: "\${URL}/a", body: { text: "{text}" } }, timeout_seconds: 5 }
`;

export const SETTINGS =
  'format: 1\nmodel: openai/small\nhistory: no\nprices: { small: { input: 1, output: 2.5 } }\n';

export const LOCKFILE = `format: 1
agents:
  "a": ${json({ version: '1.2.3', range: '^1', registry: 'team', address: './r', hash: HASH })}
  "b": ${json({ version: '2.0.0-rc.1', range: '*', registry: 't', address: '/r', hash: HASH, sub_agents: { a: '1.0.0' } })}
`;

export const INDEX = json({
  format: 1,
  version: '1.0',
  agents: {
    a: { description: 'Helps', tags: ['x'], versions: { '1.0.0': { hash: HASH, main: 'agent.yaml' } } },
    b: { source: 'b/', main: 'b.yml', version: '2.1' },
  },
});

export const MAILS = [
  'From: Ann <ann@example.org>\nTo: help@example.org\nSubject: =?utf-8?q?Rechnung_f=C3=BCr?=\n  May\n\nCharged twice.\n',
  '  Subject: Billing\n  From: bob@example.org\n\n  Hello',
  json({ Subject: ['Billing'], ticket: { from: 'ann@example.org' }, body: 'Hello' }),
];

const FINDINGS = json({
  findings: [{ label: 'Pool', description: 'Full', confidence: 0.9, severity: 'high', signals: ['sig_001'] }],
  signals: [{ text: 'The pool is full', source: { file: 'a.log', line: 1 } }],
  notes: ['None'],
});
export const MODEL_ANSWERS = [
  FINDINGS,
  `Here it is:\n\`\`\`json\n${FINDINGS}\n\`\`\`\n`,
  json({ name: 'shell', arguments: { command: 'ls' } }),
  'I will use `shell`. <tool_call>{"name": "shell"}</tool_call>',
];

export const SCHEMA = json({
  type: 'object',
  properties: {
    label: { type: 'string', pattern: '^P', format: 'email', maxLength: 9 },
    signals: { type: 'array', items: { $ref: '#/$defs/id' }, uniqueItems: true },
  },
  patternProperties: { '^s': { not: { const: 1 } } },
  required: ['label'],
  $defs: { id: { anyOf: [{ enum: ['a'] }, { multipleOf: 2 }] } },
});

export const REQUESTS = [
  "Create a 'Ticket-Router' agent. If the subject contains 'Billing', delegate to Billing. Otherwise to Support.",
  'Route mail:\n- refunds, invoices -> Finance\n- bugs: Engineering\n| anything else | Front Desk |',
  'A panel of reviewers for security, style and speed. Post the result to #reviews.',
  'First a researcher collects facts from https://example.org, then a writer drafts notes.md.',
];

export const OPENAPI = json({
  openapi: '3.0.0',
  info: { title: 'Pets' },
  servers: [{ url: 'https://{region}.example.org/v1', variables: { region: { default: 'eu' } } }],
  security: [{ key: [] }],
  paths: {
    '/pets/{id}': {
      parameters: [{ name: 'id', in: 'path', schema: { type: 'integer', minimum: 1 } }],
      get: {
        operationId: 'getPet',
        summary: 'Gets',
        parameters: [{ name: 'tag', in: 'query', type: 'array' }],
      },
      put: {
        requestBody: { content: { 'application/json': { schema: { $ref: '#/components/schemas/Pet' } } } },
      },
    },
  },
  components: {
    securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } },
    schemas: {
      Pet: {
        required: ['name'],
        properties: {
          name: { type: 'string', default: 'Rex' },
          mother: { $ref: '#/components/schemas/Pet' },
        },
        allOf: [{ properties: { kind: { enum: ['cat'] } } }],
      },
    },
  },
});

export const TABLES = [
  'name,input,contains,calls\nfirst,"Hello, ""you""\nthere",Hi,shell; read_file\nsecond,Bye,Bye,\n',
  'sep=;\nReport\ninput;schema\nHello;"{""type"": ""object""}"\n',
];
export const JSON_LINES = `${json({ input: 'Hello', id: 1, expect: { contains: ['Hi'] }, stubs: { a: 'b' } })}\n${json({ input: 'Bye', matches: 'B.e' })}\n`;

export const LOGS = [
  example('app.log'),
  `Mar 18 14:02:02 web-1 cart[41]: ERROR request failed status=500 trace_id=774f47b16500
java.lang.IllegalStateException: closed
\tat Cart.add(Cart.java:41)
10.0.0.1 - - [18/Mar/2026:14:02:03 +0000] "GET /cart HTTP/1.1" 503 12
[pod/cart-7d9f8b6c5d-x2x4z/app] E0318 14:02:04.120 cart.go:41] password=hunter2hunter2
ts=1773842525.5 level=warn service=cart msg="slow \\"query\\"" took=1.2s
03/18/2026 2:02:06 PM | INFO | cart | city: Oslo
`,
  `${json({ time: 1773842522000, level: 50, name: 'cart', msg: 'failed', err: { stack: 'Error: a' } })}\n`.repeat(
    3,
  ),
];

export const METRICS = [
  example('metrics.csv'),
  'Time;cart_cpu;"latency{service=""cart"",le=""5""}"\n18.03.2026 14:02;1.234,5;12 ms\n18.03.2026 14:03;85 %;1,2 s\n',
  json({
    data: {
      resultType: 'matrix',
      result: [
        {
          metric: { __name__: 'cpu', pod: 'cart-1' },
          values: [
            [1773842522, '1'],
            [1773842582, '9'],
          ],
        },
      ],
    },
  }),
  json({
    deployment_id: 'cart',
    started_at: '2026-03-18T14:02:00Z',
    logs: ['ERROR pool exhausted'],
    metrics: { pool: { used: 5, max: 5 }, latency_p99_ms: 900, latency_baseline_ms: 100 },
    recent_commits: [{ sha: 'abc1234', message: 'Shrink the pool', date: '2026-03-18' }],
    config_snapshot: { pool_size: 5, cache: { enabled: false } },
  }),
];

const BRIEF_RUN = simulate({
  seed: 1,
  fault: 'errors',
  calls: { edge: ['cart'], cart: [] },
  seconds: 15,
  requests: 1,
});
const COUNTED = [1, 2].map((count) => ({
  timeUnixNano: `${1773842522 + count}000000000`,
  count,
  sum: 1,
  asInt: count,
}));

export const EXPORTS = [
  ...[LOG_EXPORTS, TRACE_EXPORTS, METRIC_EXPORTS]
    .flatMap((writers) => Object.values(writers))
    .map((write) => Object.values(asFiles(write(BRIEF_RUN), 0))[0]),
  json({
    resourceMetrics: [
      { scopeMetrics: [{ metrics: [{ name: 'time', histogram: { dataPoints: COUNTED } }] }] },
    ],
  }),
  json({ muster_incident: 1, alert: { title: 'Slow', texts: ['cart'], startedAt: 1 }, notes: ['a'] }),
  json(firing([{ alertname: 'Slow', service: 'cart' }, 1773842522000])),
  json(fromPagerDuty('triggered', 'e1', 1773842522000)),
  'caller,callee\nedge,cart\n',
];

export const TRACES = [
  example('spans.csv'),
  json({
    resourceSpans: [
      {
        resource: { attributes: [{ key: 'service.name', value: { stringValue: 'cart' } }] },
        scopeSpans: [
          {
            spans: ['a', 'b'].map((spanId) => ({
              traceId: 'd09H=',
              spanId,
              parentSpanId: 'a',
              name: 'GET',
              startTimeUnixNano: '1773842522000000000',
              endTimeUnixNano: '1773842523000000000',
              status: { code: 2 },
            })),
          },
        ],
      },
    ],
  }),
  json({
    processes: { p: { serviceName: 'cart' } },
    spans: [1, 2].map((id) => ({
      traceID: 't',
      spanID: `s${id}`,
      processID: 'p',
      operationName: 'GET',
      references: [{ spanID: 's1' }],
      startTime: 1773842522000000,
      duration: 900,
      tags: [{ key: 'error', value: true }],
    })),
  }),
];

export const COMMITS = [
  example('commits.txt'),
  '9f2c41d (HEAD) Shrink the pool\n src/db.ts | 2 +-\n4b7e9a1 Add a cache\n',
];

export const CONFIGURATIONS = [
  'pool:\n  size: 4\n  hosts: [a, b]\nenv:\n  - { name: MODE, value: fast }\n',
  '[pool]\nsize = 4 # small\nexport MODE="fast"\nworker_connections 512;\n',
];
