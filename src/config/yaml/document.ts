import { isScalar, type ParsedNode } from 'yaml';
import type { Diagnostic, Place } from '../../core/diagnostic.ts';
import { composeYaml, MAX_SYNTAX_ERRORS } from '../../parsers/yaml.ts';
import type { KeyPath, Problem, Source } from '../source.ts';
import { alienLinesIn, explainSyntaxErrors } from './syntax.ts';
import { TOO_DEEP, ValueReader, type Fault, type Slip, type Spot, type Spots } from './values.ts';

/** YAML or JSON as plain values that remember their places. */
export interface YamlDocument {
  /** `null` for an empty file, and for one with syntax errors. */
  value: unknown;
  syntaxErrors: Diagnostic[];
  /** Faults that left the file readable, such as a duplicate key. */
  slips: { kind: Slip['kind']; path: KeyPath; diagnostic: Diagnostic }[];
  /** The place of a value, or else of the nearest one above it. */
  locate(path: KeyPath, atKey?: boolean): Place;
  /** A scalar as it was typed. */
  typedAt(path: KeyPath): string | undefined;
}

function compose(text: string): { root?: ParsedNode; faults: Fault[] } {
  const alien = alienLinesIn(text).slice(0, MAX_SYNTAX_ERRORS);
  if (alien.length > 0) return { faults: alien };
  const documents = composeYaml(text);
  if ('tooDeepAt' in documents) return { faults: [{ offset: documents.tooDeepAt, ...TOO_DEEP }] };

  const errors = documents.flatMap((document) => document.errors).slice(0, MAX_SYNTAX_ERRORS);
  const faults = explainSyntaxErrors(errors, text);
  const [root, second] = documents.flatMap(({ contents }) =>
    contents === null || (isScalar(contents) && contents.value === null) ? [] : [contents],
  );
  if (second && faults.length === 0) {
    faults.push({
      offset: second.range[0],
      message: 'A second YAML document starts here, after `---`.',
      hint: 'Give it a file of its own, or delete the `---`.',
    });
  }
  return { root, faults };
}

function spotsAlong(path: KeyPath, root: unknown, spots: Spots): Spot[] {
  const found: Spot[] = [];
  let container = root;
  for (const key of path) {
    if (typeof container !== 'object' || container === null) break;
    const spot = spots.get(container)?.get(key);
    if (!spot) break;
    found.push(spot);
    container = Reflect.get(container, key);
  }
  return found;
}

/** Reads a whole source, or the part of it between two offsets. */
export function parseYaml(source: Source, start = 0, end = source.text.length): YamlDocument {
  const { root, faults } = compose(source.text.slice(start, end));
  const reader = new ValueReader();
  const value = root && faults.length === 0 ? reader.read(root) : null;
  if (reader.fatal) faults.push(reader.fatal);

  const toDiagnostic = ({ offset, message, hint }: Fault): Diagnostic => ({
    severity: 'error',
    message,
    hint,
    ...source.placeAt(start + offset),
  });
  // One mistake often trips the parser several times on its line.
  const syntaxErrors = faults
    .map(toDiagnostic)
    .filter(({ line }, index, all) => all.findIndex((other) => other.line === line) === index);

  return {
    value: faults.length > 0 ? null : value,
    syntaxErrors,
    slips: reader.slips.map((slip) => ({ kind: slip.kind, path: slip.path, diagnostic: toDiagnostic(slip) })),
    locate(path, atKey = false) {
      const spots = spotsAlong(path, value, reader.spots);
      const spot = spots.at(-1);
      const offset = atKey || spots.length < path.length ? spot?.keyOffset : spot?.valueOffset;
      return source.placeAt(start + (offset ?? root?.range[0] ?? 0));
    },
    typedAt: (path) => spotsAlong(path, value, reader.spots)[path.length - 1]?.typed,
  };
}

export function diagnose(document: Pick<YamlDocument, 'locate'>, problem: Problem): Diagnostic {
  const { path, atKey, severity = 'error', message, hint } = problem;
  return { severity, message, hint, ...document.locate(path, atKey) };
}
