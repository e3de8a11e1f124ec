import type { Diagnostic } from '../core/diagnostic.ts';
import { MusterError } from '../core/errors.ts';
import { formatBytes, readTextFile } from '../system/text-file.ts';
import { createSource, type Source } from './source.ts';

/** Takes text that the caller already holds, or says why it cannot be a file of ours. */
export function openSource(text: string, file: string, maxBytes: number): Source | Diagnostic {
  const refuse = (message: string): Diagnostic => ({
    severity: 'error',
    file,
    message,
    hint: 'Check that it is the file that you meant.',
  });
  if (Buffer.byteLength(text) > maxBytes)
    return refuse(`The file is over the limit of ${formatBytes(maxBytes)}.`);
  if (text.includes('\0')) return refuse('The file is not text.');
  return createSource(text, file);
}

/** A file that is too large, or no regular file, gives a diagnostic. A failure to read it is thrown. */
export function readSource(file: string, maxBytes: number): Source | Diagnostic {
  try {
    return openSource(readTextFile(file, maxBytes), file, maxBytes);
  } catch (error) {
    if (!(error instanceof MusterError)) throw error;
    return { severity: 'error', file, message: error.message, hint: error.hint };
  }
}
