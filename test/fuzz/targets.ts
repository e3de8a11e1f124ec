// A target may return or throw a MusterError. Its assertions are what else must hold of the parser.
import { stemmer } from 'stemmer';
import { createRedactor, redactedJson } from '../../src/core/secrets/redactor.ts';
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { toJsonText } from '../../src/core/long-number.ts';
import { csvSource, jsonLinesSource } from '../../src/batch/rows.ts';
import { parseRequest } from '../../src/resolver/installs/install.ts';
import { formatLockfile, parseLockfile } from '../../src/resolver/installs/lockfile.ts';
import { findLiteralSecrets } from '../../src/resolver/publish/literal-secrets.ts';
import { normalAddress } from '../../src/resolver/registries/address.ts';
import { withListings } from '../../src/resolver/registries/listing.ts';
import { readCaseFile } from '../../src/evals/case-file.ts';
import { parseAgentFile } from '../../src/config/agent-file.ts';
import { jsonSchemaProblems } from '../../src/config/schema/json-schema-rules.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { parseToolLibrary } from '../../src/config/tool-library.ts';
import { agentToYaml, toYaml } from '../../src/config/write.ts';
import { isError } from '../../src/core/diagnostic.ts';
import { schemaProblems } from '../../src/parsers/json-schema.ts';
import { asText, isObject, parseModelJson, tryParseJson } from '../../src/core/json.ts';
import type { ToolContext } from '../../src/core/tool.ts';
import { expandVariables, variablesIn } from '../../src/core/variables.ts';
import { fieldValues } from '../../src/parsers/fields.ts';
import { readExtraction } from '../../src/engine/panel/extract.ts';
import { judge } from '../../src/engine/panel/judge.ts';
import { StructuredMemory } from '../../src/engine/panel/memory.ts';
import { cutIntoPassages } from '../../src/engine/panel/passages.ts';
import { wordingOf } from '../../src/engine/panel/wording.ts';
import { isToolCallAsText } from '../../src/engine/tagged-call.ts';
import { extractSignals } from '../../src/bundled/incident/extract.ts';
import { Clock } from '../../src/bundled/incident/read/time.ts';
import { formatTime } from '../../src/bundled/incident/words.ts';
import { readRequest } from '../../src/plastes/reader/read-request.ts';
import { readText } from '../../src/system/lines.ts';
import { decodeText } from '../../src/system/text-file.ts';
import { queryDatabase } from '../../src/bundled/database/run.ts';
import { diffSignals } from '../../src/bundled/diff/signals.ts';
import { readEmail } from '../../src/tools/builtin/email.ts';
import { commandLine } from '../../src/tools/kinds/command.ts';
import { buildRequest } from '../../src/tools/kinds/http-request.ts';
import { parseDocument } from '../../src/tools/sources/document.ts';
import { isOpenApi, toolsOfOpenApi } from '../../src/tools/sources/openapi.ts';
import { splitCommandLine } from '../../src/tools/sources/typed.ts';
import { wordsOf } from '../../src/tools/search/word-rank.ts';
import { OPENCODE_AGENTS, RECIPES } from '../formats/seeds.ts';
import * as seeds from './seeds.ts';

export interface Target {
  seeds: string[];
  /** How many inputs `npm test` tries, where the usual number would take too long. */
  runs?: number;
  /** The context's working folder is the target's own. */
  parse: (text: string, context: ToolContext) => unknown;
}

function save(name: string, text: string, { workspace }: ToolContext): string {
  const path = join(workspace.cwd, name);
  writeFileSync(path, text);
  return path;
}

/** What is read as an agent is the same agent once it has been written as YAML. */
function agentFile(name: string): Target['parse'] {
  return async (text, { workspace }) => {
    const file = join(workspace.cwd, name);
    const { config, diagnostics } = await parseAgentFile(text, file);
    assert.equal(config === undefined, diagnostics.some(isError));
    if (!config) return;
    const written = agentToYaml(config);
    if (written.length > 100_000) return;
    const again = await parseAgentFile(written, join(workspace.cwd, 'written.yaml'));
    assert.deepEqual(again.diagnostics.filter(isError), []);
    assert.deepEqual(again.config, { ...config, format: 1 });
  };
}

function telemetry(name: string): Target['parse'] {
  return async (text, context) => {
    const attachments = [{ name, path: save(name, text, context) }];
    const { signals } = await extractSignals({ input: '' }, { ...context, attachments });
    for (const { weight = 0 } of signals) assert.ok(weight >= 0 && weight <= 1, `A signal weighs ${weight}.`);
  };
}

function batch(name: string, open: typeof csvSource): Target['parse'] {
  return async (text, context) => {
    const source = await open(save(name, text, context), { column: 'input' });
    for await (const item of source.items()) assert.ok(item.problem ?? item.text.trim());
  };
}

async function streamed(bytes: Uint8Array[]): Promise<string> {
  let text = '';
  for await (const more of readText({ name: 'input', bytes })) text += more;
  return text;
}

const PARAMETERS = { a: {}, b: { default: 1 } };

export const TARGETS: Record<string, Target> = {
  'agent files': { seeds: [seeds.AGENT], parse: agentFile('a.yaml') },
  "other tools' agents": { seeds: seeds.FOREIGN_AGENTS, parse: agentFile('a.yaml') },
  'front matter': { seeds: seeds.FRONT_MATTER, parse: agentFile('a.md') },
  'Goose recipes': { seeds: RECIPES, parse: agentFile('a.yaml') },
  'OpenCode agents': { seeds: OPENCODE_AGENTS, parse: agentFile('a.md') },
  'tool libraries': { seeds: [seeds.TOOL_LIBRARY], parse: (text) => parseToolLibrary(text, 'tools.yaml') },
  settings: { seeds: [seeds.SETTINGS], parse: (text) => parseSettings(text, 'settings.yaml') },
  'secrets in a package': {
    seeds: [seeds.AGENT, ...seeds.FOREIGN_AGENTS],
    parse: (text) => findLiteralSecrets('a.yaml', Buffer.from(text), []),
  },

  variables: {
    seeds: ['Bearer ${A} ${B:-http://localhost} ${C:-}'],
    parse(text) {
      const unset = variablesIn(text).filter(({ name, fallback }) => fallback === undefined && name !== 'A');
      expandVariables(text, { A: 'a' }, 'a field');
      assert.deepEqual(unset, []);
    },
  },
  'names and ranges': { seeds: ['triage@^1.2.3 || >=2.0.0-rc.1 <3', 'a@latest'], parse: parseRequest },
  'registry addresses': {
    seeds: ['git+https://example.org/a.git#main', 'git@example.org:a/b', 'file:///a/b', './a'],
    parse: (text, { workspace }) => normalAddress(workspace, text),
  },
  lockfiles: {
    seeds: [seeds.LOCKFILE],
    parse(text) {
      const written = formatLockfile(new Map(parseLockfile(text).entries));
      const { entries, problems } = parseLockfile(written);
      assert.deepEqual([formatLockfile(new Map(entries)), problems], [written, []]);
    },
  },
  'registry indexes': {
    seeds: [seeds.INDEX],
    parse: (text, context) =>
      withListings(context.workspace, undefined, async (open) => {
        const listing = await open({ name: 'team', address: save('index.json', text, context) });
        for (const name of listing.names()) listing.entry(name)?.releases();
      }),
  },

  'fields of when rules': {
    seeds: seeds.MAILS,
    parse(text) {
      for (const field of ['subject', 'sender', 'body', 'ticket.from'])
        fieldValues({ text, attachments: [] }, field);
    },
  },
  emails: { seeds: seeds.MAILS, parse: (text, context) => readEmail({ text }, context) },
  "a model's answers": {
    seeds: seeds.MODEL_ANSWERS,
    parse(text) {
      isToolCallAsText(text, ['shell']);
      const value = parseModelJson(text);
      if (value === undefined) return;
      schemaProblems({ additionalProperties: { type: 'array', items: { required: ['label'] } } }, value);
      judge(value, new StructuredMemory());
      assert.equal(asText(parseModelJson(`Here: {"a": ${toJsonText(value)}}`) ?? ''), asText({ a: value }));
      readExtraction(value, 'extractor');
    },
  },
  'JSON Schemas': {
    seeds: [seeds.SCHEMA],
    parse(text) {
      const schema = tryParseJson(text);
      if (!isObject(schema) || jsonSchemaProblems(schema, []).length > 0) return;
      schemaProblems(schema, { label: 'Pool', signals: ['a', 3] });
    },
  },
  requests: {
    seeds: seeds.REQUESTS,
    runs: 30,
    parse: (text) => readRequest(text, [], { searchTools: async () => [] }),
  },

  OpenAPI: {
    seeds: [seeds.OPENAPI],
    parse(text, { workspace }) {
      const file = join(workspace.cwd, 'api.json');
      const document = parseDocument(text, file);
      if (!isOpenApi(document)) return;
      const { candidates, unusable } = toolsOfOpenApi(document, file);
      // The importer turns whatever is thrown into a reason, so a crash would hide among them.
      for (const { reason } of unusable)
        assert.doesNotMatch(reason, /^(Cannot|Maximum|URI|Invalid) |not a function/);
      for (const { definition } of candidates) {
        const { url, headers = {}, query = {} } = definition.http!;
        const variables = [url, ...Object.values({ ...headers, ...query })].flatMap(variablesIn);
        for (const { name } of variables) assert.match(name, /^OPENAPI_/);
        toYaml(definition);
      }
    },
  },
  'command templates': {
    seeds: ['grep --max-count {b} -- "{a} and \\"more\\"" \'${HOME:-.}/{print}\''],
    parse(text) {
      const templates = splitCommandLine(text);
      const line = commandLine(templates, {
        env: {},
        parameters: PARAMETERS,
        args: { a: text.slice(0, 99) },
      });
      assert.equal(line.length, templates.length);
    },
  },
  'values in HTTP templates': {
    seeds: ['a/b?c=d&e#f', '"}, {"admin": true'],
    parse(a) {
      const call = { url: 'http://localhost/items/{a}', query: { q: '{a}' }, body: '{"a": "{a}", "b": {b}}' };
      const { url, body = '' } = buildRequest(call, { env: {}, parameters: PARAMETERS, args: { a } });
      const sent = Buffer.from(a).toString();
      assert.deepEqual(url.pathname.split('/').map(decodeURIComponent), ['', 'items', sent]);
      assert.deepEqual([...url.searchParams], [['q', sent]]);
      assert.deepEqual(JSON.parse(body), { a, b: 1 });
    },
  },
  'SQL that may only read': {
    seeds: ['SELECT a FROM t; -- all', 'SELECT 1); DELETE FROM t; SELECT (1', "VACUUM INTO 'copy.db'"],
    runs: 8,
    async parse(sql, context) {
      const { cwd } = context.workspace;
      const path = join(cwd, 'a.db');
      if (readdirSync(cwd).length === 0) {
        const database = new Database(path);
        database.exec('CREATE TABLE t (a); INSERT INTO t VALUES (1)');
        database.close();
      }
      const before = readFileSync(path);
      await queryDatabase({ sql, database: 'a.db' }, context).finally(() =>
        assert.deepEqual([readdirSync(cwd), readFileSync(path)], [['a.db'], before]),
      );
    },
  },

  'batches in CSV': { seeds: seeds.TABLES, parse: batch('rows.csv', csvSource) },
  'batches in JSON lines': { seeds: [seeds.JSON_LINES], parse: batch('rows.jsonl', jsonLinesSource) },
  'cases in CSV': {
    seeds: seeds.TABLES,
    runs: 30,
    parse: (text, context) => readCaseFile(save('cases.csv', text, context), {}, () => {}),
  },
  'cases in JSON lines': {
    seeds: [seeds.JSON_LINES],
    runs: 30,
    parse: (text, context) => readCaseFile(save('cases.jsonl', text, context), {}, () => {}),
  },

  logs: { seeds: seeds.LOGS, parse: telemetry('app.log') },
  metrics: { seeds: seeds.METRICS, parse: telemetry('metrics') },
  traces: { seeds: seeds.TRACES, parse: telemetry('spans') },
  exports: { seeds: seeds.EXPORTS, parse: telemetry('export.json') },
  'git logs': { seeds: seeds.COMMITS, parse: telemetry('commits.txt') },
  'YAML configuration': { seeds: seeds.CONFIGURATIONS, parse: telemetry('values.yaml') },
  'flat configuration': { seeds: seeds.CONFIGURATIONS, parse: telemetry('app.conf') },
  timestamps: {
    seeds: [
      '2026-03-18T14:02:02.760+01:00',
      'Wed Mar 18 2:02:02 PM 2026 GMT-0500',
      '18/03/26 14:02',
      '1773842522.5',
    ],
    parse(text) {
      const time = new Clock().read(text);
      if (time !== undefined) formatTime(time);
    },
  },
  diffs: { seeds: seeds.COMMITS, parse: (input, context) => diffSignals({ input }, context) },

  'words and passages': {
    seeds: [...seeds.MAILS, "getHTTPUser isn't 日本語"],
    parse(text) {
      wordsOf(text);
      wordingOf(text, stemmer);
      const passages = cutIntoPassages(text, 'input').map((passage) => passage.text);
      assert.equal(passages.join('').replace(/\s/g, ''), text.replace(/\s/g, ''));
    },
  },
  redaction: {
    seeds: [
      'token="abc" Authorization: Bearer abcdefgh https://ann:secret@example.org \\nsk-abcdefghijklmnopqrst',
    ],
    parse(text) {
      createRedactor([], 'any')(text);
      const stored = redactedJson(
        { text: `${text} known-secret` },
        createRedactor(['known-secret'], 'likely'),
      );
      assert.doesNotMatch(JSON.parse(stored).text, /known-secret/);
    },
  },
  'text decoding': {
    seeds: ['Grüße,\r\n世界 😀\r'.repeat(300)],
    async parse(text) {
      for (const encoding of ['utf8', 'utf16le'] as const) {
        // With half of a surrogate pair it is not UTF-16.
        const bytes = Buffer.from(`\uFEFF${text.replace(/\uFEFF|\p{Cs}/gu, '')}`, encoding);
        const cut = bytes.length - (text.length % 50);
        assert.equal(await streamed([bytes.subarray(0, cut), bytes.subarray(cut)]), decodeText(bytes));
      }
      await streamed([Buffer.from(text, 'latin1')]);
    },
  },
};
