import { MusterError } from './errors.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** The variables that a text names, and whether each has a default. */
export function variablesIn(text: string): { name: string; hasDefault: boolean }[] {
  return Array.from(text.matchAll(REFERENCE), ([, name = '', fallback]) => ({
    name,
    hasDefault: fallback !== undefined,
  }));
}

/** Expands `${VAR}` and `${VAR:-default}`. `field` says where the text stands, for the error. */
export function expandVariables(text: string, env: Environment, field: string, moreAdvice = ''): string {
  return text.replace(REFERENCE, (_, name: string, fallback: string | undefined) => {
    const value = env[name] || (fallback ?? env[name]);
    if (value !== undefined) return value;
    throw new MusterError('missing_variable', `The variable ${name} is not set, and ${field} needs it.`, {
      hint: `Set ${name}, or give it a default: \${${name}:-value}.${moreAdvice}`,
    });
  });
}
