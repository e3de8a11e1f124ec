import { basename, dirname } from 'node:path';
import type { Field } from './field.ts';

const MAX_NAME_LENGTH = 60;
/** File names that say nothing of the agent. Its folder's name does. */
const GENERIC_STEMS = /^(agent|cagent|docker-agent|root[-_]agent)$/i;
const DEFAULT_INSTRUCTION = 'You are a helpful assistant.';

/** The nearest name that Muster takes. */
export function toName(text: string, fallback = 'agent'): string {
  const plain = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w-]+/g, '-');
  const name = plain.slice(0, MAX_NAME_LENGTH).replace(/^-+|-+$/g, '');
  // A server's name becomes a key, and our files may not have this one.
  return name === '__proto__' ? 'proto' : name || fallback;
}

export function stemOf(file: string): string {
  return basename(file).replace(/(\.(agent|chatmode))?\.\w+$/i, '');
}

export function nameOfFile(file: string): string {
  const stem = stemOf(file);
  return toName(GENERIC_STEMS.test(stem) ? basename(dirname(file)) : stem);
}

export function freeName(wanted: string, taken: Iterable<string>, separator = '-'): string {
  const used = new Set(taken);
  let name = wanted;
  for (let number = 2; used.has(name); number++) name = `${wanted}${separator}${number}`;
  return name;
}

export function readName(field: Field, file: string): string {
  const written = field.word();
  const name = toName(written ?? '', nameOfFile(file));
  if (written && name !== written) field.mapped(`The name "${written}" becomes ${name}.`);
  return name;
}

/** These formats let an agent go without an instruction, and ours does not. */
export function instructionOr(at: Field, instruction: string | undefined, description?: string): string {
  if (instruction?.trim()) return instruction;
  at.mapped(`There is no instruction, so ${description ? 'the description' : 'a neutral one'} serves.`);
  return description ?? DEFAULT_INSTRUCTION;
}
