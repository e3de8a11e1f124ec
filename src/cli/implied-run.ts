import type { Command } from 'commander';

/** `muster -a x "…"` means `muster run -a x "…"`. */
export function withImpliedRun(args: string[], program: Command): string[] {
  const flagAt = args.findIndex((arg) => /^(-a|--agent)(=|$)/.test(arg));
  if (flagAt < 0) return args;
  const names = new Set(program.commands.flatMap((command) => [command.name(), ...command.aliases()]));
  return args.slice(0, flagAt).some((arg) => names.has(arg)) ? args : ['run', ...args];
}
