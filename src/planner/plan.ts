import { isLacking } from '../config/partial.ts';
import { inherit, standingAlone, type Merged } from './inherit.ts';
import { refusalsIn, strayValues, unusedInputs } from './refusals.ts';
import { ruleProblems } from './rule-checks.ts';
import type { AgentFile } from '../config/parsed-file.ts';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseAgentFile, readAgentFile } from '../config/agent-file.ts';
import { invalidFile } from '../config/invalid-file.ts';
import type { AgentConfig } from '../core/agent-config.ts';
import { isError, type Diagnostic, type Place } from '../core/diagnostic.ts';
import { MusterError, toMusterError } from '../core/errors.ts';
import { agentsFrom, type AgentId, type Plan, type PlannedAgent, type ResolvedAgent } from '../core/plan.ts';
import { suggest } from '../core/suggest.ts';
import type { Tool } from '../core/tool.ts';
import type { Workspace } from '../core/workspace.ts';
import { displayPath, statIfPresent } from '../system/files.ts';
import { planOne } from './agent.ts';
import { circleThroughGroup, unsetVariables } from './checks.ts';
import type { KeyPath, Site } from './site.ts';

export interface Draft {
  file: string;
  text: string;
}

export interface PlanServices {
  workspace: Workspace;
  resolve(reference: string, from: string): Promise<ResolvedAgent>;
  tools: { find(name: string, folder: string): Tool | undefined; all(folder: string): Tool[] };
  /** They come before every library's, and the root agent gets them all. */
  codeTools?: Tool[];
  modelIsChosen(): boolean;
  /** A text that is read in place of a file. */
  draft?: Draft;
}

export interface Planned {
  file: AgentFile;
  /** With all that it inherits. A path in it starts at the file that it was written in. */
  config?: AgentConfig;
  /** Every agent file that was read. */
  files: AgentFile[];
  /** Every problem in the whole tree. */
  diagnostics: Diagnostic[];
  /** Absent when there is a `failure`. */
  plan?: Plan;
  /** Why it cannot run. */
  failure?: MusterError;
}

/** Follows an agent's references to the end, and gathers every problem on the way. */
class Planner {
  readonly agents: Record<AgentId, PlannedAgent> = {};
  readonly diagnostics: Diagnostic[] = [];
  failure: MusterError | undefined;
  readonly #services: PlanServices;
  readonly files = new Map<string, AgentFile>();
  readonly #started = new Set<AgentId>();
  readonly #places = new Map<PlannedAgent, (path: KeyPath) => Place>();
  readonly merged = new Map<AgentId, AgentConfig>();

  constructor(services: PlanServices) {
    this.#services = services;
  }

  /** `chain` holds the files that led here. */
  async addFile(path: string, chain: string[]): Promise<AgentFile> {
    const real = realpathSync(path);
    const known = this.files.get(real);
    if (known) return known;
    const file = await this.#read(path);
    this.files.set(real, file);
    const route = this.#describeChain(chain, path);
    const diagnostics = file.diagnostics.map((found) =>
      isError(found) ? { ...found, message: found.message + route } : found,
    );
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
    if (file.config) await this.#addAgent(file, file.config, [], [...chain, path]);
    else this.failure ??= invalidFile(path, diagnostics);
    return file;
  }

  #read(path: string, isBase = false): Promise<AgentFile> {
    const { draft } = this.#services;
    return draft && realpathSync(draft.file) === realpathSync(path)
      ? parseAgentFile(draft.text, path, { isBase })
      : readAgentFile(path, { isBase });
  }

  async addConfig(config: AgentConfig): Promise<AgentFile> {
    const path = join(this.#services.workspace.cwd, `(${config.name})`);
    const file: AgentFile = {
      file: path,
      format: 'muster',
      config,
      diagnostics: [],
      locate: () => ({ file: path }),
    };
    await this.#addAgent(file, config, [], []);
    return file;
  }

  #describeChain(chain: string[], last: string): string {
    if (chain.length === 0) return '';
    const { cwd } = this.#services.workspace;
    return ` (reached by ${[...chain, last].map((path) => displayPath(cwd, path)).join(' → ')})`;
  }

  #fail(error: MusterError, place: Place, suffix = ''): void {
    const [first = '', ...rest] = error.message.split('\n');
    const message = [first + suffix, ...rest].join('\n');
    this.diagnostics.push({ ...place, severity: 'error', message, hint: error.hint });
    for (const diagnostic of error.diagnostics ?? []) this.diagnostics.push(diagnostic);
    this.failure ??= new MusterError(error.code, message, { ...error.toJSON(), place });
  }

  #findTool(name: string, folder: string, place: Place): Tool | undefined {
    try {
      const tool =
        this.#services.codeTools?.find((one) => one.name === name) ?? this.#services.tools.find(name, folder);
      if (tool?.ready === false) {
        const message = `The tool ${name} needs review, and does not run until it has had it.`;
        this.diagnostics.push({ ...place, severity: 'warning', message, hint: 'Run `muster tools review`.' });
      }
      if (tool) return tool;
      const near = suggest(
        name,
        this.#services.tools.all(folder).map((known) => known.name),
      );
      const hint = near
        ? `Did you mean ${near}?`
        : 'Define it in tool_library.yaml, or pick one from `muster tools list`.';
      const message = `The tool ${name} is neither built in nor in a tool library.`;
      this.#fail(new MusterError('invalid_file', message, { hint }), place);
    } catch (error) {
      this.#fail(toMusterError(error), place);
    }
    return undefined;
  }

  async #follow(reference: string, file: AgentFile, place: Place, chain: string[]): Promise<AgentId> {
    const siblings = file.config?.agents ?? [];
    const position = siblings.findIndex(({ name }) => name === reference);
    const sibling = siblings[position];
    if (sibling) return this.#addAgent(file, sibling, ['agents', position], chain);
    if (file.config && siblings.length > 0 && reference === file.config.name)
      return this.#addAgent(file, file.config, [], chain);
    try {
      const { path } = await this.#services.resolve(reference, dirname(file.file));
      return (await this.addFile(path, chain)).file;
    } catch (error) {
      this.#fail(toMusterError(error), place, this.#describeChain(chain, reference));
      return reference;
    }
  }

  async #readBase(reference: string, from: AgentFile): Promise<[AgentFile, AgentConfig, KeyPath]> {
    const siblings = from.config?.agents ?? [];
    const position = siblings.findIndex(({ name }) => name === reference);
    const sibling = siblings[position];
    if (sibling) return [from, sibling, ['agents', position]];
    if (from.config && siblings.length > 0 && reference === from.config.name) return [from, from.config, []];
    const { path } = await this.#services.resolve(reference, dirname(from.file));
    const file = await this.#read(path, true);
    if (!file.config) throw invalidFile(path, file.diagnostics);
    return [file, file.config, []];
  }

  /** `way` holds the agents that extend this one. */
  async #merge(
    file: AgentFile,
    config: AgentConfig,
    within: KeyPath,
    way: { key: string; name: string }[] = [],
  ): Promise<Merged> {
    const own = standingAlone(file, config, within);
    if (config.extends === undefined) return own;
    const here = {
      key: [statIfPresent(file.file) ? realpathSync(file.file) : file.file, ...within].join(),
      name: config.name,
    };
    if (way.some(({ key }) => key === here.key)) {
      const names = [...way, here].map(({ name }) => name).join(' → ');
      throw new MusterError('invalid_file', `An agent cannot extend itself: ${names}.`, {
        hint: 'Remove one of these `extends`.',
      });
    }
    const [baseFile, ...base] = await this.#readBase(config.extends, file);
    return inherit(own, await this.#merge(baseFile, ...base, [...way, here]), baseFile.file);
  }

  #siteFor(id: AgentId, file: AgentFile, { config, originOf }: Merged, chain: string[]): Site {
    const locate = (path: KeyPath): Place => originOf(path).file.locate(originOf(path).path);
    return {
      id,
      file: file.file,
      workspace: this.#services.workspace,
      modelIsChosen: () => config.model !== undefined || this.#services.modelIsChosen(),
      fileOf: (path) => originOf(path).file.file,
      locate,
      agent: (reference, path) => this.#follow(reference, originOf(path).file, locate(path), chain),
      add: (other, path) => this.#add(other, () => locate(path)),
      planned: (other) => this.agents[other],
      tool: (name, path) => this.#findTool(name, dirname(originOf(path).file.file), locate(path)),
      fail: (error, path) => this.#fail(toMusterError(error), locate(path)),
      warn: (message, path, hint) =>
        this.diagnostics.push({ ...locate(path), severity: 'warning', message, hint }),
      report: (diagnostics) => this.diagnostics.push(...diagnostics),
    };
  }

  async #addAgent(file: AgentFile, written: AgentConfig, within: KeyPath, chain: string[]): Promise<AgentId> {
    const id = within.length === 0 ? file.file : `${file.file}#${written.name}`;
    if (this.#started.has(id)) return id;
    this.#started.add(id);
    let merged: Merged;
    try {
      merged = await this.#merge(file, written, within);
      const [lacking] =
        Object.entries(merged.config).find(([key, value]) => value !== undefined && isLacking(key, value)) ??
        [];
      if (lacking && written.extends)
        throw new MusterError('invalid_file', `Neither ${written.name} nor its base has \`${lacking}\`.`, {
          hint: 'Add it to one of them.',
        });
    } catch (error) {
      this.#fail(toMusterError(error), file.locate([...within, 'extends']));
      return id;
    }
    this.merged.set(id, merged.config);
    const site = this.#siteFor(id, file, merged, chain);
    const agent = await planOne(merged.config, site);
    return this.#add(merged.bases.length > 0 ? { ...agent, bases: merged.bases } : agent, site.locate);
  }

  #add(agent: PlannedAgent, locate: (path: KeyPath) => Place): AgentId {
    this.agents[agent.id] = agent;
    this.#places.set(agent, locate);
    for (const warning of unsetVariables(agent, this.#services.workspace.env, locate))
      this.diagnostics.push(warning);
    return agent.id;
  }

  /** Last, since a rule may be about the tools of any agent below. */
  async checkRules(): Promise<void> {
    for (const [agent, locate] of this.#places) {
      if (!agent.deny?.length) continue;
      const problems = await ruleProblems(agent.deny, 'deny', agentsFrom(this, agent));
      for (const { index, ...words } of problems)
        this.diagnostics.push({ ...locate(['deny', index]), severity: 'warning', ...words });
    }
  }

  offerCodeTools(id: AgentId): void {
    const agent = this.agents[id];
    if (agent?.kind !== 'agent') return;
    for (const tool of this.#services.codeTools ?? []) {
      if (agent.tools.includes(tool)) continue;
      agent.tools = [...agent.tools, tool];
      agent.offered = [...agent.offered, tool.name];
    }
  }

  /** What only the whole tree shows. */
  checkTree(root: AgentId): void {
    if (this.failure) return;
    const placeOf = (agent: PlannedAgent, path: KeyPath): Place =>
      this.#places.get(agent)?.(path) ?? { file: agent.file };
    const plan = { root, agents: this.agents };
    // No failure of the plan: a run goes as far as it can, and a panel's other members still count.
    for (const { agent, path, ...words } of refusalsIn(plan))
      this.diagnostics.push({ ...placeOf(agent, path), severity: 'error', ...words });
    for (const { agent, path, ...words } of [...unusedInputs(plan), ...strayValues(plan)])
      this.diagnostics.push({ ...placeOf(agent, path), severity: 'warning', ...words });
  }

  refuseCircles(): void {
    const circle = circleThroughGroup(this.agents);
    if (!circle?.[0]) return;
    const message = `A ${circle[0].kind} cannot contain itself: ${circle.map(({ name }) => name).join(' → ')}.`;
    const error = new MusterError('invalid_file', message, { hint: 'Remove one of these references.' });
    this.#fail(error, { file: circle[0].file });
  }
}

/** Plans a main file, or an agent that no file holds, whose references then start at the working folder. */
export async function planAgent(source: string | AgentConfig, services: PlanServices): Promise<Planned> {
  const planner = new Planner(services);
  const file = await (typeof source === 'string' ? planner.addFile(source, []) : planner.addConfig(source));
  planner.offerCodeTools(file.file);
  planner.refuseCircles();
  planner.checkTree(file.file);
  await planner.checkRules();
  const { agents, diagnostics, failure } = planner;
  const found = {
    file,
    config: planner.merged.get(file.file),
    files: [...planner.files.values()],
    diagnostics,
  };
  return failure ? { ...found, failure } : { ...found, plan: { root: file.file, agents } };
}
