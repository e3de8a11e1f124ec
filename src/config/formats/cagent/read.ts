// Docker cagent: one file holds a team. Its entry becomes the agent, and the rest its local `agents`.
import type { AgentConfig, ModelAgentConfig } from '../../../core/agent-config.ts';
import { isObject } from '../../../core/json.ts';
import { accessKeys, addSubAgent, noAccess, type Access } from '../access.ts';
import type { Field } from '../field.ts';
import { readTurnLimit } from '../models.ts';
import { freeName, instructionOr, nameOfFile, toName } from '../names.ts';
import { promptFile } from '../nearby.ts';
import { readModel } from './model.ts';
import { addToolset, readPermissions, saysReadOnly } from './toolsets.ts';

interface Team {
  top: Field;
  file: string;
  /** Our name for each key of `agents`. */
  names: Map<string, string>;
  applyPermissions: (access: Access) => void;
}

function addTeammates(access: Access, list: Field, { names }: Team, handoff?: true): void {
  for (const item of list.items()) {
    const key = item.word() ?? '';
    const agent = names.get(key);
    if (agent) addSubAgent(access, item, { name: key, agent, handoff });
    else
      item.drop(
        `The agent ${key} is not defined in this file, so it cannot be called.`,
        'Define it under `agents`.',
      );
  }
}

function toolsetsOf(agent: Field, top: Field): Field[] {
  const shared = agent
    .get('use_toolsets')
    .items()
    .flatMap((name) => {
      const definition = top.get('toolsets').get(name.word() ?? '');
      return definition.isSet
        ? definition.items()
        : (name.drop(`${name.label} names no toolset of this file.`) ?? []);
    });
  return [...agent.get('toolsets').items(), ...shared];
}

function readAgent(key: string, agent: Field, team: Team): ModelAgentConfig {
  const { top, file, names } = team;
  const access = noAccess();
  const isReadOnly = saysReadOnly(agent);
  const advice = toolsetsOf(agent, top).flatMap((toolset) => addToolset(access, toolset, top, isReadOnly));
  addTeammates(access, agent.get('sub_agents'), team);
  addTeammates(access, agent.get('handoffs'), team, true);
  team.applyPermissions(access);
  agent.ignore('name', 'welcome_message', 'commands', 'use_commands');

  const description = agent.get('description').word();
  const instruction = agent
    .get('instruction')
    .items()
    .map((part) => part.text())
    .join('\n\n');
  const files = [...agent.get('instruction_file').items(), ...agent.get('add_prompt_files').items()].flatMap(
    (path) => promptFile(path, file, path.word() ?? ''),
  );
  const output = agent.get('structured_output');
  output.ignore('name', 'description', 'strict');
  const schema = output.get('schema').value;

  return agent.made({
    name: names.get(key) ?? key,
    description,
    model: readModel(agent.get('model'), top),
    instruction: [instructionOr(agent, instruction, description), ...advice].join('\n\n'),
    files: files.length > 0 ? files : undefined,
    add_date: agent.get('add_date').flag(),
    ...accessKeys(access),
    output_schema: isObject(schema) ? schema : output.drop(`${output.label} has no schema, and is dropped.`),
    limits: readTurnLimit(agent.get('max_iterations')),
  });
}

export function readCagent(top: Field, file: string): AgentConfig | undefined {
  const entries = top.get('agents').entries();
  const names = new Map<string, string>();
  for (const [key] of entries.filter(([name]) => name !== 'root'))
    names.set(key, freeName(toName(key), names.values()));
  // Every team's entry is called `root`, so the file's name tells one from another.
  if (top.get('agents').has('root')) names.set('root', freeName(nameOfFile(file), names.values()));

  const team = { top, file, names, applyPermissions: readPermissions(top.get('permissions').policy()) };
  const [entry, ...others] = entries
    .toSorted(([a], [b]) => Number(b === 'root') - Number(a === 'root'))
    .map(([key, agent]) => readAgent(key, agent, team));
  if (!entry) return top.get('agents').fail('`agents` is empty.', 'Define an agent named `root`.');

  top.get('version').skip();
  top.ignore('metadata', 'commands');
  for (const section of ['models', 'providers', 'mcps', 'toolsets']) top.get(section).ignoreUnread();
  return Object.assign(entry, { agents: others.length > 0 ? others : undefined });
}
