import type { Example } from '../core/examples.ts';
import { fold } from '../core/names.ts';
import { requiredVariables } from '../tools/calling/settings.ts';
import type { Supply } from './sources/supply.ts';
import { rulesOf, type Guard } from './unattended/guards.ts';
import { withGuardedArguments } from './unattended/apply-limits.ts';
import { join } from 'node:path';
import { agentToYaml } from '../config/write.ts';
import { MusterError } from '../core/errors.ts';
import type { Usage } from '../core/model.ts';
import { plural } from '../core/text.ts';
import { statIfPresent } from '../system/files.ts';
import type { Analysis } from './analysis.ts';
import { newEntries, statusesOf } from './choose-tools.ts';
import type { Brief, PlastesContext } from './context.ts';
import { design, MAIN_FILE, type Design, EXAMPLES_FILE } from './design.ts';
import { findEarlier, outline } from './earlier.ts';
import { type Ask } from './model/ask.ts';
import { prove } from './prove.ts';
import type { Created } from './result.ts';
import { declareVariables } from './variables/declare.ts';
import type { Variables } from './variables/find.ts';
import { assertValid, deliver, folderOf, type Files } from './write.ts';

function filesOf({ main, others }: Design, folder: string): Files {
  const configs = Object.entries({ [MAIN_FILE]: main, ...others });
  return Object.fromEntries(configs.map(([file, config]) => [join(folder, file), agentToYaml(config)]));
}

function reportDesign({ workspace: { reporter } }: PlastesContext, { roles, tools }: Design): void {
  reporter.note(`[2/4] Refining: ${plural(tools.length, 'tool')}, ${plural(roles.length, 'sub-agent')}`);
  for (const { asked, name, entry } of tools) {
    if (!entry && fold(asked) !== fold(name)) reporter.note(`  ${name} already does the job of ${asked}`);
  }
}

/** To those who do the work: the sub-agents, if there are any. */
function giveSkills({ main, others }: Design, skills: string[]): void {
  for (const config of Object.keys(others).length > 0 ? Object.values(others) : [main])
    if ('instruction' in config) config.skills = skills;
}

export interface Order {
  analysis: Analysis;
  brief: Brief;
  analysedBy: string;
  usage: Usage;
  guards: Guard[];
  /** Under their labels as written. */
  examples?: Example[];
  supply?: Supply;
  variables?: Variables;
  skills: string[];
}

/** Writes the files of an analysis, and tries them. */
export async function create(
  context: PlastesContext,
  ask: Ask | undefined,
  { analysis, brief, analysedBy, usage, guards, examples, supply, variables: named, skills }: Order,
  {
    name,
    force = false,
    dryRun = false,
    test = true,
  }: { name: string; force?: boolean; dryRun?: boolean; test?: boolean },
): Promise<Created> {
  const { workspace, signal } = context;
  const folder = folderOf(workspace, name);
  const mainFile = join(folder, MAIN_FILE);
  const examplesFile = join(folder, EXAMPLES_FILE);
  const commission = { name, brief, analysedBy, rules: rulesOf(guards), examples: examples && EXAMPLES_FILE };
  const designed = design(context, analysis, commission);
  const placed = examples && (await import('./from-examples.ts')).placeExamples(examples, designed.roles);
  if (placed) designed.main.tests?.push(...placed.tests);
  const samples = named ? declareVariables(designed, named) : {};
  if (skills.length > 0) giveSkills(designed, skills);
  reportDesign(context, designed);

  workspace.reporter.note(`[3/4] Validating${dryRun ? '' : ' and writing'}`);
  const files = filesOf(designed, folder);
  await assertValid(files);
  if (placed) files[examplesFile] = placed.text;
  for (const [file, text] of Object.entries(samples)) files[join(folder, file)] = text;
  const toolNames = designed.tools.map((tool) => tool.name);
  const variables = requiredVariables(
    context.tools.flatMap((tool) =>
      toolNames.includes(tool.name) && tool.library ? tool.library.definition : [],
    ),
  );
  const created: Created = {
    status: 'created',
    questions: [],
    analysed_by: analysedBy,
    analysis,
    usage,
    name,
    ...outline(designed.main, mainFile),
    tools: statusesOf(designed.tools),
    ...(variables.length > 0 && { variables }),
    ...(placed && { examples: { file: examplesFile, total: placed.examples.length } }),
    tests: [],
    reused: false,
  };
  if (dryRun) return { ...created, contents: files };

  async function tryOut(): Promise<Created> {
    await supply?.bind(toolNames);
    workspace.reporter.note(
      test ? `[4/4] Trying ${plural(designed.main.tests?.length ?? 0, 'case')}` : '[4/4] Not tried',
    );
    if (!test) return created;
    const { main, tests } = await prove(context, ask, mainFile, designed.main);
    const held_out = placed && (await context.measure(mainFile, placed.examples));
    return { ...created, ...outline(main, mainFile), tests, ...(held_out && { held_out }) };
  }

  signal.throwIfAborted();
  const entries = {
    ...withGuardedArguments(newEntries(designed.tools), guards),
    ...supply?.entriesFor(toolNames),
  };
  try {
    return await deliver(workspace, { folder, files, entries, force, signal }, tryOut);
  } catch (error) {
    // Another process may have written the same request while this one was analysing it.
    const isRace = error instanceof MusterError && error.code === 'already_exists' && statIfPresent(mainFile);
    const earlier = isRace && (await findEarlier(context, brief, [{ name, path: mainFile }]));
    if (earlier) return earlier;
    throw error;
  }
}
