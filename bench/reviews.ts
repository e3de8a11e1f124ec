// Whether review-agent names the faulty line of a change, and how often it finds fault with the mended copy.
// Each line of the file is { diff, file, faulty_lines }. A member's answer does not depend on the others', so
// the figures for `correctness` alone are taken from the same runs.
import { isPanelOutput, type PanelOutput, type RankedFinding } from '../src/core/findings.ts';
import { printResults, readArguments, readRows, share } from './support/generating.ts';
import { answerRows } from './support/kept-answers.ts';
import { withServer } from './support/served.ts';

interface Row {
  diff: string;
  file: string;
  faulty_lines: number[];
}

type Answer = Pick<PanelOutput, 'findings' | 'signals' | 'members'>;

const ALONE = 'correctness';

/** The lines that a finding points to: those of its quote, or else of its signal if that is a single line. */
function linesOf({ signals: cited, quote = '' }: RankedFinding, { signals }: Answer): number[] {
  const quoted = quote.split('\n').map((line) => line.replace(/^\+/, '').trim());
  return signals
    .filter(({ id }) => cited.includes(id))
    .flatMap(({ text, source }) => {
      const lines = text.split('\n');
      const isMeant = (line: string): boolean =>
        lines.length === 1 || (quoted.length === 1 && quoted[0] !== '' && line.includes(quoted.join()));
      return lines.flatMap((line, index) => (isMeant(line) ? (source.line ?? 0) + index : []));
    });
}

const args = readArguments('reviews <changes.jsonl, or its folder>');
await withServer(args.model, {}, async ({ run }) => {
  const rows = readRows<Row>(args.path, 'changes.jsonl');
  const answered = await answerRows('reviews', args, rows, async ({ diff }): Promise<Answer> => {
    const output = (await run('review-agent', diff)).result?.output;
    return isPanelOutput(output) ? output : { findings: [], signals: [], members: [] };
  });

  for (const { row, answer } of args.verbose ? answered : []) {
    const said = answer.findings.map(
      (one) =>
        `${one.contributing_agents.join('+')}, ${one.severity}, line ${linesOf(one, answer).join()}: ${one.label}`,
    );
    console.log([`${row.file}, faulty: ${row.faulty_lines.join() || 'none'}`, ...said].join('\n  '));
  }
  const figures = (who: string, counts: (finding: RankedFinding) => boolean): Record<string, string> => ({
    [`${who}: names the faulty line`]: share(
      answered
        .filter(({ row }) => row.faulty_lines.length > 0)
        .map(({ row, answer }) =>
          answer.findings.some(
            (one) => counts(one) && linesOf(one, answer).some((line) => row.faulty_lines.includes(line)),
          ),
        ),
    ),
    [`${who}: mended copies with a medium or high finding`]: share(
      answered
        .filter(({ row }) => row.faulty_lines.length === 0)
        .map(({ answer }) => answer.findings.some((one) => counts(one) && one.severity !== 'low')),
    ),
  });
  printResults({
    ...figures('The panel', () => true),
    ...figures(`${ALONE} alone`, ({ contributing_agents }) => contributing_agents.includes(ALONE)),
    'Members that answered': share(
      answered.flatMap(({ answer }) => answer.members.map(({ status }) => status === 'ok')),
    ),
  });
});
