import { invalidFile } from '../../config/invalid-file.ts';
import { createSource } from '../../config/source.ts';
import { parseYaml } from '../../config/yaml/document.ts';
import { tryParseJson } from '../../core/json.ts';
import { readTextFile } from '../../system/text-file.ts';

export const MAX_DOCUMENT_BYTES: number = 32 * 1024 * 1024;

/** JSON or YAML. The YAML parser reads both and knows the place of an error, but JSON's own is far quicker. */
export function parseDocument(text: string, origin: string): unknown {
  const json = tryParseJson(text);
  if (json !== undefined) return json;
  const { value, syntaxErrors } = parseYaml(createSource(text, origin));
  if (syntaxErrors.length > 0) throw invalidFile(origin, syntaxErrors);
  return value;
}

export function readDocument(file: string): unknown {
  return parseDocument(readTextFile(file, MAX_DOCUMENT_BYTES), file);
}
