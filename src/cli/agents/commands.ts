import { Option, type Command } from 'commander';
import { callOf, examples, lazily, positiveInteger } from '../declare.ts';

function onConflict(): Option {
  return new Option(
    '--on-conflict <side>',
    'whose change stays where you and the new version changed the same thing',
  ).choices(['mine', 'theirs']);
}

function addList(parent: Command): void {
  parent
    .command('list')
    .description('list the bundled, project and installed agents')
    .addHelpText('after', examples(`${callOf(parent)} list`, `${callOf(parent)} list --json`))
    .action(lazily(async () => (await import('./list.ts')).list));
}

function addInstall(parent: Command): void {
  parent
    .command('install')
    .description('install agents and pin them in muster.lock; with no name, install what it pins')
    .argument('[agents...]', 'name, or name@range')
    .option('--registry <registry>', 'take them from this registry')
    .option('--frozen', 'fail instead of changing muster.lock')
    .option('--repair', 'first repair a muster.lock that has merge markers')
    .option('--force', 'put the published files back over your edits or a damaged install')
    .addOption(onConflict())
    .addHelpText(
      'after',
      examples(
        `${callOf(parent)} install billing-agent`,
        `${callOf(parent)} install "billing-agent@^1.2"`,
        `${callOf(parent)} install --frozen`,
      ),
    )
    .action(lazily(async () => (await import('./install.ts')).install));
}

function addUninstall(parent: Command): void {
  parent
    .command('uninstall')
    .description('remove installed agents and their pins')
    .argument('<agents...>', 'their names')
    .addHelpText('after', examples(`${callOf(parent)} uninstall billing-agent`))
    .action(lazily(async () => (await import('./install.ts')).uninstall));
}

function addUpdate(command: Command): void {
  command
    .description('update installed agents, and merge your edits into the new versions')
    .argument('[agents...]', 'absent means all')
    .option('--dry-run', 'show the diff, and change nothing')
    .option('--to <version>', 'take the version that a dry run showed, and no later one')
    .addOption(onConflict())
    .addHelpText(
      'after',
      examples(`${callOf(command)} --dry-run`, `${callOf(command)} billing-agent --on-conflict mine`),
    )
    .action(lazily(async () => (await import('./update.ts')).update));
}

function addRegistryCommands(program: Command): void {
  const registry = program
    .command('registry')
    .description('manage the places that agents are installed from')
    .addHelpText('after', examples('muster registry add team ../agent-registry', 'muster registry list'));
  registry
    .command('add')
    .description('add a registry')
    .argument('<name>', 'what to call it')
    .argument('<source>', 'a folder, an HTTP(S) address, a git repository, or a Dexto agent-registry.json')
    .option('--token-env <variable>', 'the variable that holds its token')
    .addHelpText(
      'after',
      examples(
        'muster registry add team ../agent-registry',
        'muster registry add team https://agents.example.com --token-env AGENTS_TOKEN',
        'muster registry add team git@example.com:team/agents.git#main',
      ),
    )
    .action(lazily(async () => (await import('./registry.ts')).add));
  registry
    .command('list')
    .description('list the added registries')
    .addHelpText('after', examples('muster registry list'))
    .action(lazily(async () => (await import('./registry.ts')).list));
  registry
    .command('remove')
    .description('forget a registry; what was installed from it stays')
    .argument('<registry>', 'its name')
    .addHelpText('after', examples('muster registry remove team'))
    .action(lazily(async () => (await import('./registry.ts')).remove));
}

function addKeeping(agents: Command): void {
  agents
    .command('rename')
    .description("rename one of the project's agents, also in the agents that use it")
    .argument('<agent>', 'its name')
    .argument('<name>', 'its new name')
    .option('--replace', 'first remove the agent that has that name')
    .addHelpText('after', examples('muster agents rename router-2 router --replace'))
    .action(lazily(async () => (await import('./keeping.ts')).rename));
  agents
    .command('remove')
    .description('set a project or installed agent aside, from where it can be restored')
    .argument('<agent>', 'its name')
    .addHelpText('after', examples('muster agents remove old-router'))
    .action(lazily(async () => (await import('./keeping.ts')).remove));
  agents
    .command('restore')
    .description('bring back a removed agent')
    .argument('[agent]', 'its name or id; absent lists those that were removed')
    .option('--replace', 'first remove the agent that has its name now')
    .addHelpText('after', examples('muster agents restore', 'muster agents restore old-router'))
    .action(lazily(async () => (await import('./keeping.ts')).restore));
}

export function addAgentCommands(program: Command): void {
  program
    .command('which')
    .description('show the file that a name or a path means')
    .argument('[agent]', 'a name or a path; absent means the default agent')
    .addHelpText('after', examples('muster which default-agent', 'muster which ./team/ --json'))
    .action(lazily(async () => (await import('./which.ts')).which));
  addList(program);
  program
    .command('search')
    .description('search the bundled and added registries')
    .argument('[words...]', 'absent means every agent')
    .option('--registry <registry>', 'search only this registry')
    .option('-n, --limit <n>', 'the most to show', positiveInteger, 50)
    .addHelpText('after', examples('muster search invoices', 'muster search --registry team'))
    .action(lazily(async () => (await import('./search.ts')).search));
  addInstall(program);
  addUninstall(program);
  addUpdate(program.command('update').alias('update-agent'));
  program
    .command('rollback')
    .description('put an agent back as it was before its last update')
    .argument('[agent]', 'absent means the one that changed last')
    .addHelpText('after', examples('muster rollback billing-agent'))
    .action(lazily(async () => (await import('./update.ts')).rollback));
  program
    .command('publish')
    .description('pack an agent, with all that it refers to, into a registry')
    .argument('<agent>', 'a name or a path')
    .requiredOption('--to <folder>', "the registry's folder, which is made if need be")
    .option('--as <name[@version]>', "publish under this name or version instead of the file's")
    .option('--dry-run', 'list what would be packed, and write nothing')
    .addHelpText('after', examples('muster publish billing-agent --to ../agent-registry'))
    .action(lazily(async () => (await import('./publish.ts')).publish));
  addRegistryCommands(program);

  const agents = program
    .command('agents')
    .description("rename, remove and restore agents; also Dexto's names for list, install and update")
    .addHelpText('after', examples('muster agents rename draft-2 invoices', 'muster agents sync'));
  addKeeping(agents);
  addList(agents);
  addInstall(agents);
  addUninstall(agents);
  addUpdate(agents.command('sync'));
}
