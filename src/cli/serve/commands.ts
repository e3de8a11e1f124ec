import { InvalidArgumentError, type Command } from 'commander';
import { DEFAULT_GRACE_SECONDS, DEFAULT_LIMITS, DEFAULT_PORT } from '../../server/settings.ts';
import { collect, examples, lazily, positiveInteger } from '../declare.ts';
import { withRunOptions } from '../run/commands.ts';

function upTo(most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${most}.`);
  };
}

export function addServeCommands(program: Command): void {
  const { bodyBytes, concurrency, queue } = DEFAULT_LIMITS;
  withRunOptions(program.command('serve'))
    .description('serve agents over REST, the OpenAI API, MCP and A2A, with a web page')
    .argument('[agents...]', 'serve only these, and let no caller install, make or change an agent')
    .option('--triggers <file>', 'start runs from the mail, webhooks and schedules in this file')
    .option('-p, --port <n>', 'the port; 0 takes a free one', upTo(65_535), DEFAULT_PORT)
    .option('--host <address>', 'the address; any but loopback needs a token', '127.0.0.1')
    .option('--token <token>', 'require this bearer token; MUSTER_TOKEN keeps it out of the process list')
    .option('--allow-host <name>', 'answer to this host name too (repeatable)', collect)
    .option('-c, --concurrency <n>', 'runs at once', positiveInteger, concurrency)
    .option('--queue <n>', 'runs that may wait; more get 429', upTo(100_000), queue)
    .option('--max-body <MiB>', 'the largest request; more gets 413', positiveInteger, bodyBytes / 1024 ** 2)
    .option('--grace <seconds>', 'how long runs may go on after SIGTERM', upTo(86_400), DEFAULT_GRACE_SECONDS)
    .addHelpText(
      'after',
      examples(
        'muster serve',
        'muster serve --triggers triggers.yaml',
        'MUSTER_TOKEN=… muster serve triage-agent --host 0.0.0.0 --port 8080',
        'MUSTER_WEBHOOK_SECRET=… muster serve review-agent',
      ),
    )
    .action(lazily(async () => (await import('./serve.ts')).serve));

  const deliveries = program
    .command('deliveries')
    .description("list the triggers' results that have not arrived, and send them again")
    .addHelpText('after', examples('muster deliveries', 'muster deliveries retry'));
  deliveries
    .command('list', { isDefault: true })
    .description('list those that are pending or have failed')
    .option('--all', 'those that have arrived, too')
    .addHelpText('after', examples('muster deliveries list --all'))
    .action(lazily(async () => (await import('./deliveries.ts')).list));
  deliveries
    .command('retry')
    .description('have the server send them again')
    .argument('[ids...]', 'absent means all that have not arrived')
    .addHelpText('after', examples('muster deliveries retry'))
    .action(lazily(async () => (await import('./deliveries.ts')).retry));

  withRunOptions(program.command('mcp'))
    .description('serve agents as MCP tools on standard input and output')
    .argument('[agents...]', 'serve only these')
    .addHelpText('after', examples('muster mcp', 'muster mcp review-agent talk2pdf-agent'))
    .action(lazily(async () => (await import('./mcp.ts')).mcp));
}
