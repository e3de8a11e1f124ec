import { isSecretName } from './secrets/names.ts';
import type { Remedy } from './remedy.ts';
import { MusterError } from './errors.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** An environment is a plain object, which also answers to `constructor`. */
export function variableOf(env: Environment, name: string): string | undefined {
  const value = env[name];
  return typeof value === 'string' ? value : undefined;
}

/** A text up to its last `}`, and the rest. In the rest, each `${A:-` would be searched to the end in vain. */
export function splitAtLastBrace(text: string): [closed: string, rest: string] {
  const end = text.lastIndexOf('}') + 1;
  return [text.slice(0, end), text.slice(end)];
}

/** The variables that a text names, each with its default if it has one. */
export function variablesIn(text: string): { name: string; fallback: string | undefined }[] {
  const [closed] = splitAtLastBrace(text);
  return Array.from(closed.matchAll(REFERENCE), ([, name = '', fallback]) => ({ name, fallback }));
}

/** Expands `${VAR}` and `${VAR:-default}`. `field` says where the text stands, for the error. */
export function expandVariables(
  text: string,
  env: Environment,
  field: string,
  otherwise?: Remedy['action'],
): string {
  const [closed, rest] = splitAtLastBrace(text);
  const expanded = closed.replace(REFERENCE, (_, name: string, fallback: string | undefined) => {
    const given = variableOf(env, name);
    const value = given || (fallback ?? given);
    if (value !== undefined) return value;
    // A default would put the secret in the file.
    const note = isSecretName(name)
      ? `Set ${name}.`
      : `Set ${name}, or give it a default: \${${name}:-value}.`;
    const advice = otherwise ? { remedy: { action: otherwise, note } } : { hint: note };
    throw new MusterError(
      'missing_variable',
      `The variable ${name} is not set, and ${field} needs it.`,
      advice,
    );
  });
  return expanded + rest;
}
