import { parseAgentFile } from '../../config/agent-file.ts';
import type { TestCase } from '../../core/agent-config.ts';
import { isError } from '../../core/diagnostic.ts';
import { MusterError } from '../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import { isNamedJsonLines, readLines } from '../../system/lines.ts';
import { openTable } from '../../system/table.ts';

const LIST_KEYS = ['delegates_to', 'calls', 'never_calls'];
const EXPECTATION_KEYS = [...LIST_KEYS, 'contains', 'not_contains', 'matches', 'schema', 'rubric'];
const CASE_KEYS = ['name', 'input', 'files', 'stubs', 'expect'];

interface Entry {
  line: number;
  fields: JsonObject;
}

function invalid(file: string, line: number, problem: string, hint: string | undefined): MusterError {
  return new MusterError('invalid_file', `Line ${line} of ${file}: ${problem}`, {
    place: { file, line },
    hint,
  });
}

async function* jsonEntries(file: string): AsyncGenerator<Entry> {
  for await (const { first, lines } of readLines(file)) {
    for (const [offset, text] of lines.entries()) {
      if (text.trim() === '') continue;
      const fields = tryParseJson(text);
      if (!isObject(fields))
        throw invalid(file, first + offset, 'It is not a JSON object.', 'Write one case on each line.');
      yield { line: first + offset, fields };
    }
  }
}

function cellValue(key: string, cell: string): unknown {
  if (LIST_KEYS.includes(key) || key === 'files') return cell.split(/[,;]/).map((item) => item.trim());
  return key === 'schema' || key === 'stubs' ? (tryParseJson(cell) ?? cell) : cell;
}

async function* tableEntries(file: string): AsyncGenerator<Entry> {
  const keyOf = (column: string): string =>
    column
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, '_');
  const table = await openTable(file, { isHeader: (columns) => columns.map(keyOf).includes('input') });
  const keys = table.columns.map(keyOf);
  for await (const rows of table.rows) {
    for (const { line, cells } of rows) {
      if (cells.slice(keys.length).some(Boolean)) {
        throw invalid(
          file,
          line,
          'It has more cells than the header.',
          'Put quotes around a cell that holds the separator.',
        );
      }
      const filled = keys.flatMap((key, index) =>
        cells[index] ? [[key, cellValue(key, cells[index])]] : [],
      );
      yield { line, fields: Object.fromEntries(filled) as JsonObject };
    }
  }
}

/** A case in a file is checked by the same schema as one in an agent. */
async function toCase({ line, fields }: Entry, file: string): Promise<TestCase> {
  const pick = (keys: string[]): JsonObject =>
    Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key)));
  const tests = [{ expect: pick(EXPECTATION_KEYS), ...pick(CASE_KEYS) }];
  const { config, diagnostics } = await parseAgentFile(
    JSON.stringify({ name: 'cases', instruction: '-', tests }),
    'cases.json',
  );
  const [test] = config?.tests ?? [];
  if (test) return test;
  const problem = diagnostics.find(isError);
  throw invalid(
    file,
    line,
    problem?.message.replaceAll('tests[0].', '') ?? 'It is not a case.',
    problem?.hint,
  );
}

/** Reads cases from JSON lines or CSV. `warn` hears of columns that mean nothing, which may be misspelt checks. */
export async function readCaseFile(file: string, warn: (message: string) => void): Promise<TestCase[]> {
  const cases: TestCase[] = [];
  const unknown = new Set<string>();
  for await (const entry of isNamedJsonLines(file) ? jsonEntries(file) : tableEntries(file)) {
    for (const key of Object.keys(entry.fields))
      if (![...CASE_KEYS, ...EXPECTATION_KEYS].includes(key)) unknown.add(key);
    cases.push(await toCase(entry, file));
  }
  const known = `Expectations are ${EXPECTATION_KEYS.join(', ')}.`;
  if (cases.length > 0 && cases.every(({ expect = {} }) => Object.keys(expect).length === 0)) {
    throw new MusterError('invalid_file', `No case in ${file} expects anything.`, {
      place: { file },
      hint: known,
    });
  }
  if (unknown.size > 0) warn(`Not checked in ${file}: ${[...unknown].join(', ')}. ${known}`);
  return cases;
}
