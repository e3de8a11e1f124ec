import type { Command } from 'commander';

export function addPlastesCommands(_program: Command): void {}
