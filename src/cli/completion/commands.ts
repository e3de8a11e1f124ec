import { Argument, type Command } from 'commander';
import { examples, lazily } from '../declare.ts';

const SHELLS = ['bash', 'zsh', 'fish', 'powershell'] as const;

export function addCompletionCommand(program: Command): void {
  program
    .command('completion')
    .description('print the script that makes Tab complete commands, flags and agents')
    .addArgument(new Argument('<shell>', 'the shell that will load it').choices(SHELLS))
    .addHelpText(
      'after',
      examples(
        'muster completion bash >> ~/.bashrc',
        'muster completion zsh >> ~/.zshrc',
        'muster completion fish > ~/.config/fish/completions/muster.fish',
        'muster completion powershell >> $PROFILE',
      ),
    )
    .action(lazily(async () => (await import('./scripts.ts')).completion));
}
