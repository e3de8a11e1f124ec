// Whether an agent's first reply has exactly the right calls, or rightly none. Each line of the file is
// { kind, input, tools, calls }, where a call's `allowed` lists each argument's right values, and "" means
// that it may be left out.
import type { RunEvent } from '../src/core/events.ts';
import { isObject, tryParseJson, type JsonObject } from '../src/core/json.ts';
import type { AssistantMessage, ToolCall } from '../src/core/message.ts';
import type { ToolInfo } from '../src/core/tool.ts';
import { pairsOff, printResults, readArguments, readRows, share } from './support/generating.ts';
import { answerRows } from './support/kept-answers.ts';
import { withServer } from './support/served.ts';

interface Row {
  kind: string;
  input: string;
  tools: Omit<ToolInfo, 'readOnly'>[];
  calls: { tool: string; allowed: JsonObject }[];
}

/** As the leaderboard compares texts: without case, spaces and light punctuation. */
const plain = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[ ,./\-_*^]/g, '')
    .replaceAll("'", '"');

function isSame(value: unknown, right: unknown): boolean {
  if (isObject(right)) return isAllowed(value, right);
  if (Array.isArray(right))
    return (
      Array.isArray(value) &&
      value.length === right.length &&
      right.every((one, at) => isSame(value[at], one))
    );
  return typeof right === 'string' && typeof value === 'string'
    ? plain(value) === plain(right)
    : value === right;
}

function isAllowed(args: unknown, allowed: JsonObject): boolean {
  if (!isObject(args) || Object.keys(args).some((name) => !(name in allowed))) return false;
  return Object.entries(allowed).every(([name, values]) =>
    (values as unknown[]).some((right) => isSame(name in args ? args[name] : '', right)),
  );
}

function filesOf({ tools }: Row, name: string): [string, string][] {
  const entries = tools.map(({ name: tool, ...rest }) => [tool, { ...rest, command: ['node', '-e', '0'] }]);
  const agent = { name, instruction: 'You are a helpful assistant.', tools: tools.map((tool) => tool.name) };
  return [
    [`agents/${name}/agent.yaml`, JSON.stringify(agent)],
    [`agents/${name}/tool_library.yaml`, JSON.stringify({ tools: Object.fromEntries(entries) })],
  ];
}

const args = readArguments('tool-calls <cases.jsonl, or its folder>');
const rows = readRows<Row>(args.path, 'cases.jsonl');
const agentOf = (row: Row): string => `case-${rows.indexOf(row) + 1}`;

await withServer(
  args.model,
  Object.fromEntries(rows.flatMap((row) => filesOf(row, agentOf(row)))),
  async ({ run }) => {
    const answered = await answerRows('tool-calls', args, rows, async (row): Promise<AssistantMessage> => {
      // Muster refuses a call of a tool that does not exist, and the model has another go.
      const exists = ({ name }: ToolCall): boolean => row.tools.some((tool) => tool.name === name);
      const enough = (event: RunEvent): boolean =>
        event.type === 'model_finished' &&
        (event.reply.message.toolCalls.length === 0 || event.reply.message.toolCalls.some(exists));
      const { events, result } = await run(agentOf(row), row.input, { enough });
      const last = events.findLast((event) => event.type === 'model_finished');
      if (!last) throw new Error(result?.error?.message);
      return last.reply.message;
    });

    const results = answered.map(({ row, answer: { text, toolCalls } }) => {
      const isRight =
        !text.includes('<tool_call>') &&
        pairsOff(
          toolCalls,
          row.calls,
          (call, { tool, allowed }) => call.name === tool && isAllowed(tryParseJson(call.arguments), allowed),
        );
      const got = toolCalls.map((call) => `${call.name} ${call.arguments}`).join('; ') || text;
      if (args.verbose && !isRight)
        console.log(`${row.input}\n  wanted ${JSON.stringify(row.calls)}\n  got    ${got}\n`);
      return { kind: row.kind, isRight };
    });
    const shareOf = (kind?: string): string =>
      share(results.filter((one) => !kind || one.kind === kind).map(({ isRight }) => isRight));
    const kinds = [...new Set(rows.map(({ kind }) => kind))];
    printResults({ ...Object.fromEntries(kinds.map((kind) => [kind, shareOf(kind)])), All: shareOf() });
  },
);
