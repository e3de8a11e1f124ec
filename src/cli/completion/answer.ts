import type { Command } from 'commander';
import { openWorkspace } from '../../system/workspace.ts';
import { suggest } from './suggest.ts';
import { typedWords } from './typed-words.ts';

/**
 * Completes the line in `MUSTER_LINE`. The reply's first line says which paths the shell should offer: `files`,
 * `folders` or `none`. Each further line is a word, a tab and a description.
 */
export function answerShell(program: Command): void {
  const { paths, words } = suggest(program, typedWords(process.env.MUSTER_LINE ?? ''), openWorkspace());
  const lines = [paths, ...words.map(({ word, description = '' }) => `${word}\t${description}`)];
  process.stdout.write(`${lines.join('\n')}\n`);
}
