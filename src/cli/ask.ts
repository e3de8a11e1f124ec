// Questions for the person at the terminal. They are drawn on standard error, which keeps the result clean.
import * as clack from '@clack/prompts';
import { MusterError } from '../core/errors.ts';
import { revealInvisible } from '../core/text.ts';
import { harmless } from './terminal.ts';

const output = process.stderr;

function inFull(text: string): string {
  return harmless(revealInvisible(text));
}

function answered<T>(value: T | symbol): T {
  if (typeof value === 'symbol') throw new MusterError('cancelled', 'Interrupted.');
  return value;
}

export async function askYesNo(question: string, signal?: AbortSignal): Promise<boolean> {
  return answered<boolean>(
    await clack.confirm({ message: inFull(question), initialValue: false, output, signal }),
  );
}

export async function askText(question: string, signal?: AbortSignal): Promise<string> {
  return answered<string>(await clack.text({ message: inFull(question), defaultValue: '', output, signal }));
}

export async function askChoice(question: string, choices: string[], signal?: AbortSignal): Promise<string> {
  const options = choices.map((value) => ({ value, label: inFull(value) }));
  return answered<string>(await clack.select({ message: inFull(question), options, output, signal }));
}
