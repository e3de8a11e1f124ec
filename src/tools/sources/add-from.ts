import { variableOf } from '../../core/variables.ts';
import type { Workspace } from '../../core/workspace.ts';
import { requiredVariables } from '../calling/settings.ts';
import type { ToolIndex } from '../library/tool-index.ts';
import { applyAdditions, planAdditions, type Additions } from './add.ts';
import { openSource, type SourceOptions } from './open-source.ts';
import type { ToolSource } from './source.ts';

export interface Added {
  source: ToolSource['kind'];
  added: string[];
  /** Tools that were waiting for a way to run, and now have one. */
  bound: string[];
  skipped: Additions['skipped'];
  variables: string[];
  /** Those of the variables that are not set. */
  unset: string[];
}

/** Adds the tools of a file, a URL or a command line to `options.library`. */
export async function addToolsFrom(
  { workspace, tools }: { workspace: Workspace; tools: ToolIndex },
  from: string,
  options: SourceOptions & { prefix?: string; dryRun?: boolean },
): Promise<Added> {
  const { library, prefix, dryRun } = options;
  const existing = tools.all();
  const source = await openSource(from, workspace, options);
  const additions = planAdditions(source, existing, library, prefix);
  const { entries, bindings } = additions;
  const added = dryRun ? [...entries.keys()] : await applyAdditions(library, additions);
  // Reading it now fills the cache, so that the first search of a large library is as quick as the rest.
  if (!dryRun) tools.all();

  const written = new Set(added);
  const overtaken = [...entries.keys()].filter((name) => !written.has(name));
  const variables = requiredVariables([...entries.values(), ...bindings.values()]);
  return {
    source: source.kind,
    added,
    bound: Array.from(bindings.keys(), ({ name }) => name),
    skipped: [...additions.skipped, ...overtaken.map((name) => ({ name, reason: 'its name is taken' }))],
    variables,
    unset: variables.filter((name) => !variableOf(workspace.env, name)),
  };
}
