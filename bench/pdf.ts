// Whether talk2pdf-agent's search puts the right page among its first three, with no model.
import { join } from 'node:path';
import { packageRoot } from '../src/system/package.ts';
import { startCli } from '../test/support/cli.ts';
import { readRows, share } from './support/generating.ts';
import { scratchFolder } from './support/measure.ts';

const [folder, questions = join(packageRoot(), 'bench', 'data')] = process.argv.slice(2);
if (!folder) throw new Error('Usage: npm run bench -- pdf <folder of PDFs> [questions.jsonl]');

const env = { MUSTER_HOME: scratchFolder(), MUSTER_MODEL: 'local/light' };
const ranks: number[] = [];
for (const { file, question, page } of readRows<{ file: string; question: string; page: number }>(
  questions,
  'pdf-questions.jsonl',
)) {
  const { stdout } = await startCli(['-a', 'talk2pdf-agent', '-f', join(folder, file), question], { env });
  const pages = Array.from(stdout.matchAll(/^\[page (\d+)\]/gm), ([, number]) => Number(number));
  ranks.push(pages.indexOf(page) + 1 || Infinity);
  if (!pages.slice(0, 3).includes(page))
    console.log(`Missed page ${page} (got ${pages.join(', ')}): ${question}`);
}
console.log(
  `First: ${share(ranks.map((rank) => rank === 1))}\nAmong the first three: ${share(ranks.map((rank) => rank <= 3))}`,
);
