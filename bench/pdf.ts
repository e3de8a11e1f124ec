// Whether talk2pdf-agent gives the right answer and page. Under local/light it shows only what its search
// finds, so there the measure is whether the right page is among the first three.
import { join } from 'node:path';
import { asText } from '../src/core/json.ts';
import { packageRoot } from '../src/system/package.ts';
import { printResults, readArguments, readRows, share } from './support/generating.ts';
import { answerRows } from './support/kept-answers.ts';
import { withServer } from './support/served.ts';

interface Row {
  file: string;
  question: string;
  page: number;
  /** Patterns that a right answer matches, all of them. */
  answer: string[];
}

const CITED = /\b(?:pages?|Seiten?|S\.|p\.) ?(\d+)/gi;

const args = readArguments('pdf <folder of PDFs>');
await withServer(args.model, {}, async ({ run }) => {
  const rows = readRows<Row>(join(packageRoot(), 'bench', 'data'), 'pdf-questions.jsonl');
  const answered = await answerRows('pdf', args, rows, async ({ file, question }) => {
    const { events, result } = await run('talk2pdf-agent', question, { file: join(args.path, file) });
    const search = events.find((event) => event.type === 'tool_finished');
    return { found: search?.result.text ?? '', text: asText(result?.output ?? result?.error?.message) };
  });

  const results = answered.map(({ row, answer: { found, text } }) => {
    const pages = Array.from(found.matchAll(/^\[page (\d+)\]/gm), ([, number]) => Number(number));
    const cited = Array.from(text.matchAll(CITED), ([, number]) => Number(number));
    const isAnswered = row.answer.every((pattern) => new RegExp(pattern, 'i').test(text));
    // Naming every page that was found is no citation.
    const isCited = cited.includes(row.page) && new Set(cited).size <= 2;
    if (args.verbose && !(isAnswered && isCited))
      console.log(
        `${row.question}\n  wanted page ${row.page}; the search found ${pages.join(', ')}\n  ${text}\n`,
      );
    return { isFound: pages.slice(0, 3).includes(row.page), isAnswered, isCited };
  });
  printResults({
    "The right page among the search's first three": share(results.map(({ isFound }) => isFound)),
    'The right answer': share(results.map(({ isAnswered }) => isAnswered)),
    'The right answer and page': share(results.map(({ isAnswered, isCited }) => isAnswered && isCited)),
  });
});
