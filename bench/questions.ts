// Whether the last query that database-agent runs before it starts its answer gives the right rows. The folder
// holds SQLite files, and questions.jsonl of { database, question, sql, rows }.
import { join } from 'node:path';
import type { RunEvent } from '../src/core/events.ts';
import { asText, tryParseJson } from '../src/core/json.ts';
import { printResults, readArguments, readRows, share } from './support/generating.ts';
import { answerRows } from './support/kept-answers.ts';
import { withServer } from './support/served.ts';

interface Row {
  database: string;
  question: string;
  sql: string;
  rows: unknown[][];
}

interface Answer {
  queries: { sql: unknown; result: string; isError?: boolean }[];
  text: string;
}

/** Columns may come in any order, and `5.0` is `5`. */
function cellsOf(row: unknown[]): string {
  const cells = row.map((cell) =>
    cell !== null && cell !== '' && Number.isFinite(Number(cell))
      ? Number(cell).toPrecision(9)
      : String(cell),
  );
  return JSON.stringify(cells.sort());
}

/** The order of rows counts only when the reference query sorts them. */
function isRight({ sql, rows }: Row, { queries }: Answer): boolean {
  const last = queries.findLast(({ isError }) => !isError);
  if (!last) return false;
  const lines = last.result.split('\n').map(tryParseJson).filter(Array.isArray);
  const [got, wanted] = [lines.slice(1).map(cellsOf), rows.map(cellsOf)];
  if (!/order by/i.test(sql)) for (const list of [got, wanted]) list.sort();
  return got.join() === wanted.join();
}

/** Putting the rows into words takes longer than finding them, and is not scored. */
function startsAnswer(): (event: RunEvent) => boolean {
  let hasRows = false;
  return (event) => {
    if (event.type === 'tool_finished' && event.tool === 'query_database') hasRows = !event.result.isError;
    return hasRows && event.type === 'text_delta' && event.text.trim() !== '';
  };
}

const args = readArguments('questions <folder>');
await withServer(args.model, {}, async ({ run }) => {
  const rows = readRows<Row>(args.path, 'questions.jsonl');
  const answered = await answerRows(
    'questions',
    args,
    rows,
    async ({ database, question }): Promise<Answer> => {
      const { events, result } = await run('database-agent', question, {
        file: join(args.path, database),
        enough: startsAnswer(),
      });
      const queries = events.flatMap((started) => {
        if (started.type !== 'tool_started' || started.tool !== 'query_database') return [];
        const finished = events.find(({ type, span }) => type === 'tool_finished' && span === started.span);
        const { text = '', isError } =
          finished?.type === 'tool_finished' ? finished.result : { isError: true };
        return { sql: started.args.sql, result: text, isError };
      });
      return {
        queries,
        text: asText(result?.output ?? result?.error?.message ?? 'The run was stopped.'),
      };
    },
  );

  for (const { row, answer } of answered.filter((one) => args.verbose && !isRight(one.row, one.answer))) {
    const ran = answer.queries.map(
      ({ sql, isError, result }) => `${String(sql)}${isError ? ` (${result})` : ''}`,
    );
    console.log(`${row.question}\n  wanted ${row.sql}\n  ran    ${ran.join('\n         ') || answer.text}\n`);
  }
  printResults({
    'Questions with a query that ran': share(
      answered.map(({ answer }) => answer.queries.some((one) => !one.isError)),
    ),
    'The right rows': share(answered.map(({ row, answer }) => isRight(row, answer))),
  });
});
