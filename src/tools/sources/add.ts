// Decides what a source adds to a library, and adds it.
import { jsonSchemaProblems } from '../../config/schema/json-schema-rules.ts';
import { toolLibrarySchema } from '../../config/schema/tool.ts';
import type { Tool, ToolDefinition } from '../../core/tool.ts';
import { isBound } from '../library/tool-index.ts';
import { addTools, updateTool } from '../library/edit.ts';
import { safeName } from '../mcp/names.ts';
import { createTwinFinder } from '../search/twins.ts';
import type { Candidate, ToolSource } from './source.ts';

export interface Additions {
  entries: Map<string, ToolDefinition>;
  /** Tools that were only described, each with the twin that gives it a way to run. */
  bindings: Map<Tool, ToolDefinition>;
  /** `twin` is the existing tool that stands for it. */
  skipped: { name: string; reason: string; twin?: string }[];
}

function isValidName(name: string): boolean {
  return toolLibrarySchema.safeParse({ tools: { [name]: { description: name } } }).success;
}

function isPlaceholder({ library }: Tool): boolean {
  return library !== undefined && !isBound(library.definition);
}

function parameterProblem({ definition }: Candidate): string | undefined {
  return jsonSchemaProblems(definition.parameters, ['parameters']).find(
    ({ severity }) => severity !== 'warning',
  )?.message;
}

/** Tools of one source are never each other's twins: its author has said that they differ. */
export function planAdditions(source: ToolSource, visible: Tool[], file: string, prefix = ''): Additions {
  // A binding's paths start at this library, so a description in another cannot take it, and must not keep it out.
  const existing = visible.filter(
    (tool) => source.kind === 'list' || !isPlaceholder(tool) || tool.library?.file === file,
  );
  const additions: Additions = { entries: new Map(), bindings: new Map(), skipped: [...source.unusable] };
  const findTwin = createTwinFinder(existing);
  const known = new Map(
    existing.map((tool) => [tool.library?.definition.metadata?.original_name ?? tool.name, tool]),
  );
  const taken = new Set(visible.map(({ name }) => name));

  for (const candidate of source.candidates) {
    const { definition } = candidate;
    const wanted = prefix + candidate.name;
    const canRun = isBound(definition);
    const namesake = known.get(wanted);
    const twin = namesake && (!canRun || isPlaceholder(namesake)) ? namesake : findTwin(wanted, definition);
    const problem = parameterProblem(candidate);

    if (problem) {
      additions.skipped.push({ name: wanted, reason: problem });
    } else if (twin && canRun && isPlaceholder(twin) && !additions.bindings.has(twin)) {
      additions.bindings.set(twin, definition);
    } else if (twin && !additions.bindings.has(twin)) {
      additions.skipped.push({
        name: wanted,
        reason: twin.name === wanted ? 'it is there already' : `it is there as ${twin.name}`,
        twin: twin.name,
      });
    } else if (!canRun && taken.has(wanted)) {
      additions.skipped.push({ name: wanted, reason: 'its name is used twice' });
    } else {
      const free = taken.has(wanted) ? `${source.kind}_${wanted}` : wanted;
      const name = isValidName(free) && !taken.has(free) ? free : safeName(free, taken);
      taken.add(name);
      additions.entries.set(
        name,
        name === wanted ? definition : { ...definition, metadata: { original_name: wanted } },
      );
    }
  }
  return additions;
}

/** Gives the names that were added. A tool that gains a way to run still needs review, since agents already name it. */
export async function applyAdditions(file: string, { entries, bindings }: Additions): Promise<string[]> {
  const { added } = await addTools(file, Object.fromEntries(entries));
  for (const [{ name }, { parameters, http, mcp, read_only }] of bindings) {
    await updateTool(file, name, { parameters, http, mcp, read_only, status: 'needs_review' });
  }
  return added;
}
