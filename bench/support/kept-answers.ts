// A real model takes a long time over a set, so each row's answer is kept as it comes. A benchmark can then be
// stopped and go on, and a change to its scoring costs no model call.
import { appendFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '../../src/system/digest.ts';
import { packageRoot } from '../../src/system/package.ts';
import { readRows, type Arguments } from './generating.ts';

export interface Answered<Row, Answer> {
  row: Row;
  answer: Answer;
  seconds: number;
}

/** In an order that is fixed and has nothing to do with the rows' kinds, so that any start of it is a fair sample. */
function shuffled<Row>(rows: Row[]): { row: Row; key: string }[] {
  const keyed = rows.map((row) => ({ row, key: sha256(JSON.stringify(row)).slice(0, 16) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1));
}

export async function answerRows<Row, Answer>(
  benchmark: string,
  { model = process.env.MUSTER_MODEL ?? 'default', first, fresh }: Arguments,
  rows: Row[],
  ask: (row: Row) => Promise<Answer>,
): Promise<Answered<Row, Answer>[]> {
  const file = join(
    packageRoot(),
    '.cache',
    'answers',
    `${benchmark}.${model.replace(/[^\w.-]+/g, '_')}.jsonl`,
  );
  mkdirSync(dirname(file), { recursive: true });
  if (fresh) rmSync(file, { force: true });
  type Kept = Omit<Answered<Row, Answer>, 'row'> & { key: string };
  const kept = new Map((existsSync(file) ? readRows<Kept>(file, '') : []).map((one) => [one.key, one]));
  const chosen = shuffled(rows).slice(0, first);
  const known = chosen.filter(({ key }) => kept.has(key)).length;
  console.log(
    `Model: ${model}. ${chosen.length} of ${rows.length} rows; ${known} answers are kept in ${file}\n`,
  );

  const answered: Answered<Row, Answer>[] = [];
  for (const { row, key } of chosen) {
    let one = kept.get(key);
    if (!one) {
      const started = performance.now();
      one = { key, answer: await ask(row), seconds: Math.round((performance.now() - started) / 1000) };
      appendFileSync(file, `${JSON.stringify(one)}\n`);
    }
    answered.push({ ...one, row });
  }
  return answered;
}
