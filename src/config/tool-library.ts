import { basename } from 'node:path';
import { isError, type Diagnostic, type Place } from '../core/diagnostic.ts';
import { isObject } from '../core/json.ts';
import type { ToolDefinition } from '../core/tool.ts';
import { statIfPresent } from '../system/files.ts';
import { MAX_TOOL_LIBRARY_BYTES } from './limits.ts';
import { openSource, readSource } from './read-source.ts';
import { checkShape, newerFormat } from './schema/check.ts';
import { jsonSchemaProblems } from './schema/json-schema-rules.ts';
import { toolLibrarySchema } from './schema/tool.ts';
import { inFileOrder, type KeyPath, type Problem, type Source } from './source.ts';
import { diagnose, parseYaml } from './yaml/document.ts';

export const TOOL_LIBRARY_NAME = 'tool_library.yaml';

const WAYS_TO_RUN = ['command', 'http', 'mcp', 'module'];
const EMPTY_LIBRARY: Problem = {
  path: [],
  severity: 'warning',
  message: 'The file is empty.',
  hint: 'Define each tool by name under `tools:`.',
};

export interface ToolLibraryFile {
  file: string;
  /** The sound entries. It has no prototype, so `constructor` is a name like any other. */
  tools: Record<string, ToolDefinition>;
  /** The errors of each entry that is left out. An error of the whole file is only in `diagnostics`. */
  brokenTools: Map<string, Diagnostic[]>;
  diagnostics: Diagnostic[];
  locate(path: KeyPath): Place;
}

function withoutTools(file: string, diagnostics: Diagnostic[]): ToolLibraryFile {
  const tools = Object.create(null) as ToolLibraryFile['tools'];
  return { file, tools, brokenTools: new Map(), diagnostics, locate: () => ({ file }) };
}

function entryProblems([name, entry]: [string, unknown]): Problem[] {
  if (!isObject(entry)) return [];
  const path = ['tools', name];
  const problems = jsonSchemaProblems(entry.parameters, [...path, 'parameters']);
  const [way, secondWay] = WAYS_TO_RUN.filter((key) => key in entry);
  if (secondWay) {
    const message = `\`${name}\` has both \`${way}\` and \`${secondWay}\`.`;
    problems.push({ path: [...path, secondWay], atKey: true, message, hint: 'Keep one way to run it.' });
  }
  if (!way && entry.status !== 'needs_review') {
    const hint = `Add one of ${WAYS_TO_RUN.join(', ')}; or \`status: needs_review\`.`;
    problems.push({
      path,
      atKey: true,
      severity: 'warning',
      message: `\`${name}\` has no way to run.`,
      hint,
    });
  }
  return problems;
}

function toLibrary(source: Source | Diagnostic): ToolLibraryFile {
  if ('severity' in source) return withoutTools(source.file, [source]);
  const document = parseYaml(source);
  if (document.syntaxErrors.length > 0) return withoutTools(source.file, document.syntaxErrors);
  if (document.value === null) return withoutTools(source.file, [diagnose(document, EMPTY_LIBRARY)]);
  const newer = newerFormat(document.value);
  if (newer) return withoutTools(source.file, [diagnose(document, newer)]);

  const shapeProblems = checkShape(toolLibrarySchema, document);
  const { value } = document;
  const entries = isObject(value) && isObject(value.tools) ? Object.entries(value.tools) : [];
  const problems = [...shapeProblems, ...entries.flatMap(entryProblems)];
  const found = [
    ...document.slips,
    ...problems.map((problem) => ({ path: problem.path, diagnostic: diagnose(document, problem) })),
  ];

  const library = withoutTools(source.file, inFileOrder(found.map(({ diagnostic }) => diagnostic)));
  for (const { path, diagnostic } of found) {
    const [section, name] = path;
    if (section !== 'tools' || typeof name !== 'string' || !isError(diagnostic)) continue;
    const errors = library.brokenTools.get(name) ?? [];
    errors.push(diagnostic);
    library.brokenTools.set(name, errors);
  }
  for (const [name, entry] of entries) {
    if (!library.brokenTools.has(name)) library.tools[name] = entry as ToolDefinition;
  }
  return { ...library, locate: (path) => document.locate(path) };
}

export function parseToolLibrary(text: string, file: string): ToolLibraryFile {
  return toLibrary(openSource(text, file, MAX_TOOL_LIBRARY_BYTES));
}

/** A file that is absent or empty is a library with no tools. */
export function readToolLibrary(file: string): ToolLibraryFile {
  return statIfPresent(file) ? toLibrary(readSource(file, MAX_TOOL_LIBRARY_BYTES)) : withoutTools(file, []);
}

/** Whether a file is meant as a tool library: by its name, or by a `tools` map with nothing of an agent beside it. */
export function isToolLibrary(file: string): boolean {
  if (/^tool[-_]library\b.*\.(ya?ml|json)$/i.test(basename(file))) return true;
  if (/\.md$/i.test(file)) return false;
  const source = readSource(file, MAX_TOOL_LIBRARY_BYTES);
  if (!('text' in source) || /^(name|instruction|agents|llm|systemPrompt):/m.test(source.text)) return false;
  if (/^tools *:/m.test(source.text)) return true;
  const { value } = parseYaml(source);
  return isObject(value) && isObject(value.tools) && !('name' in value);
}
