import { InvalidArgumentError, Option, type Command } from 'commander';
import { LISTED_STATUSES } from '../../history/records.ts';
import { examples, lazily, positiveInteger } from '../declare.ts';
import { withDisplayOptions, withDoubtOptions, withRunOptions, withTurnOptions } from '../run/commands.ts';

const ID_HELP = 'an id, the start of one, or "last"';
const UNIT_MS = new Map([
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
  ['d', 86_400_000],
  ['w', 604_800_000],
]);

function age(value: string): number {
  const [, count, unit = ''] = /^(\d+)([a-z])$/.exec(value) ?? [];
  const unitMs = UNIT_MS.get(unit);
  if (!unitMs) throw new InvalidArgumentError('Give a number and s, m, h, d or w, such as 30d.');
  return Number(count) * unitMs;
}

export function addRunsCommands(program: Command): void {
  const runs = program
    .command('runs')
    .description('list, show, stop, resume and replay earlier runs')
    .addHelpText(
      'after',
      examples(
        'muster runs',
        'muster runs show last',
        'muster runs resume last --yes',
        'muster runs prune --older-than 30d',
      ),
    );
  runs
    .command('list', { isDefault: true })
    .description('list runs, newest first')
    .option('-n, --limit <n>', 'the most to show (default: 20)', positiveInteger)
    .option('-a, --agent <agent>', "only this agent's")
    .addOption(new Option('--status <status>', 'only those in this state').choices(LISTED_STATUSES))
    .option('--search <words>', 'only those with these words in their input or answer')
    .option('--before <id>', 'only those older than this run')
    .addHelpText('after', examples('muster runs list', 'muster runs list --agent triage-agent --limit 5'))
    .action(lazily(async () => (await import('./list.ts')).list));
  runs
    .command('show')
    .description("draw a run's agents and calls, with time, tokens and cost")
    .argument('<id>', ID_HELP)
    .option('--events', 'with --json, add every stored event')
    .option('--report <file>', 'save its report as .html, .md or .sarif')
    .addHelpText('after', examples('muster runs show last', 'muster runs show mjm1x2a0 --json --events'))
    .action(lazily(async () => (await import('./show.ts')).show));
  runs
    .command('stop')
    .description('stop a run that is under way in any process, or that waits')
    .argument('<id>', ID_HELP)
    .addHelpText('after', examples('muster runs stop last'))
    .action(lazily(async () => (await import('./stop.ts')).stop));
  withDoubtOptions(withDisplayOptions(withRunOptions(runs.command('resume'))))
    .description('go on after a kill, a failure, a limit or a pending approval')
    .argument('<id>', ID_HELP)
    .addHelpText('after', examples('muster runs resume last --yes', 'muster runs resume mjm1x2a0 --skip'))
    .action(lazily(async () => (await import('./resume.ts')).resume));
  withDisplayOptions(runs.command('replay'))
    .description('repeat a run from its record, with no model and no tool')
    .argument('<id>', ID_HELP)
    .addHelpText('after', examples('muster runs replay last'))
    .action(lazily(async () => (await import('./resume.ts')).replay));
  withTurnOptions(runs.command('continue'))
    .description("add a turn to a run's conversation, or chat on when there is no input")
    .argument('<id>', ID_HELP)
    .argument('[prompt...]', 'piped input is added to it')
    .addHelpText('after', examples('muster runs continue last "Make it shorter"'))
    .action(lazily(async () => (await import('./resume.ts')).continueRun));
  runs
    .command('prune')
    .description('remove old runs')
    .option('--older-than <age>', 'such as 30d or 12h', age)
    .option('--keep <n>', 'leave this many of the newest', (value) =>
      value === '0' ? 0 : positiveInteger(value),
    )
    .addOption(
      new Option('--all', 'every run that is not running or waiting').conflicts(['olderThan', 'keep']),
    )
    .option('--dry-run', 'only count them')
    .addHelpText(
      'after',
      examples('muster runs prune --older-than 30d', 'muster runs prune --keep 100 --dry-run'),
    )
    .action(lazily(async () => (await import('./prune.ts')).prune));
}
