import { isAbsolute } from 'node:path';

/** Whether a reference means a file or folder. Anything else is a name. */
export function isPath(reference: string): boolean {
  return isAbsolute(reference) || /[/\\]|\.(ya?ml|json|md)$/i.test(reference);
}

/** Whether a name can serve as the name of a folder on any system, and so be installed or published. */
export function isAgentName(name: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_-]{0,99}$/u.test(name);
}
