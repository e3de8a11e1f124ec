import type * as z from 'zod/mini';
import { asText, isObject } from '../../core/json.ts';
import type { Problem } from '../source.ts';
import type { YamlDocument } from '../yaml/document.ts';
import { explainIssues, valueAt, type SchemaProblem } from './issues.ts';
import { FORMAT_VERSION } from './parts.ts';

type Checked = Pick<YamlDocument, 'value' | 'typedAt'>;

/** Mending one value can reveal the next, such as a bare `kind:` and then the agent's own keys. */
const MAX_PASSES = 4;

/** What YAML's guess at a type hid: `version: 1.0` is text, `steps: "20"` a number, `optional: yes` true. */
function retyped(value: unknown, typed: string, expected: string[]): unknown {
  if (typeof value !== 'string') {
    return typeof value !== 'object' && expected.includes('string') ? typed : undefined;
  }
  if (expected.includes('number') && /^\d+(_\d{3})*(\.\d+)?$/.test(value)) return Number(value.replaceAll('_', ''));
  if (expected.includes('boolean') && /^(true|yes|on)$/i.test(value)) return true;
  if (expected.includes('boolean') && /^(false|no|off)$/i.test(value)) return false;
  return undefined;
}

/** Mends a value whose meaning is plain, in place, and says whether it did. A bare key is an absent one. */
function mend(document: Checked, { path, expected }: SchemaProblem): boolean {
  const holder = valueAt(document.value, path.slice(0, -1));
  const key = path.at(-1);
  if (!expected || key === undefined || typeof holder !== 'object' || holder === null) return false;
  const value: unknown = Reflect.get(holder, key);
  if (value === null) return isObject(holder) && Reflect.deleteProperty(holder, key);
  const meant = retyped(value, document.typedAt(path) ?? JSON.stringify(value), expected);
  return meant !== undefined && Reflect.set(holder, key, meant);
}

/** Every way in which a document fails a schema. With none, the document's value is of the schema's type. */
export function checkShape(schema: z.ZodMiniType, document: Checked): Problem[] {
  for (let pass = 1; ; pass++) {
    const problems = explainIssues(schema.safeParse(document.value).error?.issues ?? [], document.value);
    if (pass === MAX_PASSES) return problems;
    const unmended = problems.filter((problem) => !mend(document, problem));
    if (unmended.length === problems.length) return problems;
  }
}

/** A newer file may be sound by rules that this release does not know, so nothing else is said of it. */
export function newerFormat(value: unknown): Problem | undefined {
  const format = isObject(value) ? Number(asText(value.format)) : Number.NaN;
  if (!(format > FORMAT_VERSION)) return undefined;
  return {
    path: ['format'],
    message: `The file is in format ${format}, and this release of Muster reads format ${FORMAT_VERSION}.`,
    hint: 'Update the muster-agents package.',
  };
}
