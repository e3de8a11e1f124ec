import type { Command } from 'commander';
import { subcommandOf } from './declare.ts';

/** `muster -a x "…"` means `muster run -a x "…"`. */
export function withImpliedRun(args: string[], program: Command): string[] {
  const flagAt = args.findIndex((arg) => /^(-a|--agent)(=|$)/.test(arg));
  if (flagAt < 0) return args;
  return args.slice(0, flagAt).some((arg) => subcommandOf(program, arg)) ? args : ['run', ...args];
}
