import type { WaitingCall } from '../../core/events.ts';
import { table } from '../columns.ts';
import { readSettings } from '../../config/settings.ts';
import { isPanelOutput } from '../../core/findings.ts';
import { asText } from '../../core/json.ts';
import { clip, oneLine } from '../../core/text.ts';
import { isUnderWay, openCalls, type StoredRun } from '../../history/records.ts';
import { buildTree, type RunNode } from '../../history/tree.ts';
import type { Cli, Outcome } from '../command.ts';
import { asInvoked } from '../terminal.ts';
import { formatCount, formatDuration, formatStatus, formatTime } from './figures.ts';
import { findRun, withStore } from './store.ts';

const LABEL_WIDTH = 60;
const NOTE_WIDTH = 80;

function noteOn({ status, error, route }: RunNode): string {
  if (status === 'unfinished' || status === 'declined') return status;
  return clip(oneLine(error ? `✗ ${error.message}` : (route ?? '')), NOTE_WIDTH);
}

function cellsOf(node: RunNode, branch: string): string[] {
  const { name, args, duration_ms, usage, cost } = node;
  const tokens = `${formatCount(usage.input_tokens)} in, ${formatCount(usage.output_tokens)} out`;
  return [
    branch + clip(args ? `${name} ${JSON.stringify(args)}` : name, LABEL_WIDTH),
    formatDuration(duration_ms),
    usage.input_tokens + usage.output_tokens > 0 ? tokens : '',
    // Prices are in whatever currency the user wrote them in.
    cost === undefined ? '' : cost.toFixed(cost > 0 && cost < 0.01 ? 6 : 4),
    noteOn(node),
  ];
}

function rowsOf(node: RunNode, branch = '', indent = ''): string[][] {
  const below = node.children.flatMap((child, index) =>
    index === node.children.length - 1
      ? rowsOf(child, `${indent}└─ `, `${indent}   `)
      : rowsOf(child, `${indent}├─ `, `${indent}│  `),
  );
  return [cellsOf(node, branch), ...below];
}

function drawTree(root: RunNode): string {
  const rows = rowsOf(root);
  const hasCost = rows.some((row) => row[3] !== '');
  return table([['', 'TIME', 'TOKENS', hasCost ? 'COST' : ''], ...rows]);
}

function endingOf(run: StoredRun, waiting: WaitingCall[]): string[] {
  const { run_id, status, result } = run;
  const output = isPanelOutput(result?.output) ? result.output.summary : asText(result?.output ?? '');
  const canResume = status !== 'completed' && !isUnderWay(run) && waiting.length === 0;
  const problem = [
    ...(result?.error ? [result.error.message] : []),
    ...waiting.map(({ approval_id, tool }) => asInvoked(`${tool} waits: \`muster approve ${approval_id}\`.`)),
    ...(canResume ? [asInvoked(`Go on with \`muster runs resume ${run_id}\`.`)] : []),
  ];
  return [output, problem.join('\n')];
}

async function saveReport(cli: Cli, file: string, { setup, result }: StoredRun): Promise<void> {
  const { format, save } = (await import('../panel/report-file.ts')).reportFile(cli, file);
  await save((await import('../../report/formats.ts')).reportOf(format, setup.input.text, result));
}

export function show(
  cli: Cli,
  given: string,
  flags: { events?: boolean; report?: string },
): Promise<Outcome> {
  return withStore(cli, async (history) => {
    const run = await findRun(history, given);
    if (flags.report !== undefined) await saveReport(cli, flags.report, run);
    const events = await history.events(run.run_id);
    const tree = buildTree(events, readSettings(cli.workspace.home).prices);
    const waiting = openCalls(await history.approvals(run.run_id));
    const { setup, result, ...summary } = run;
    if (cli.json) {
      // `error` at the top would say that this command failed.
      const { error: failure, ...outcome } = result ?? {};
      const totals = { usage: tree?.usage, cost: tree?.cost, duration_ms: tree?.duration_ms };
      const details = {
        input: setup.input.text,
        failure,
        waiting_for: waiting.length > 0 ? waiting : undefined,
        tree,
        events: flags.events && events,
      };
      return { json: { ...summary, ...outcome, ...totals, ...details } };
    }
    const heading = table([
      ['Run', `${run.run_id}, ${formatStatus(run)}`],
      ['Started', `${formatTime(run.started_at)} in ${setup.cwd}`],
      ...(run.follows ? [['Follows', run.follows]] : []),
      ['Input', run.input_preview],
    ]);
    return {
      text: [heading, tree && drawTree(tree), ...endingOf(run, waiting)].filter(Boolean).join('\n\n'),
    };
  });
}
