// Google ADK's Agent Config: one agent a file.
import type {
  AgentConfig,
  ModelAgentConfig,
  ModelChoice,
  SequenceConfig,
} from '../../../core/agent-config.ts';
import { accessKeys, addSubAgent, noAccess } from '../access.ts';
import type { Field } from '../field.ts';
import { namedModel, readTemperature, toModel } from '../models.ts';
import { instructionOr, readName } from '../names.ts';
import { addTool, readReference } from './tools.ts';

/** `{key}` and `{key?}`, in any number of braces. ADK leaves other text in braces as it is. */
export const STATE_KEY = /(?<!\{)\{+ *((?:(?:app|user|temp):)?[A-Za-z_]\w*\??) *\}+/g;
/** ADK repeats without end. Here the run's limits on steps and time end a loop long before this. */
const ENDLESS = 1000;

type Identity = Pick<AgentConfig, 'name' | 'description'>;

function readModel(top: Field): ModelChoice | undefined {
  const settings = top.get('generate_content_config');
  // LiteLlm, the usual way to another provider's model, takes `provider/model` as its argument.
  const argument = top
    .get('model_code')
    .get('args')
    .items()
    .find((item) => item.get('name').value === 'model');
  if (argument) top.get('model_code').get('name').skip();
  const model = argument?.get('value') ?? top.get('model');
  return toModel(model, {
    ...namedModel(model),
    temperature: readTemperature(settings.get('temperature')),
    max_output_tokens: settings.get('max_output_tokens', 'maxOutputTokens').limit(),
  });
}

function stateKeysIn(field: Field): string[] | undefined {
  const found = new Set(Array.from((field.text() ?? '').matchAll(STATE_KEY), ([, key = '']) => key));
  const keys = [...found];
  if (keys.length === 0) return undefined;
  field.mapped(`The instruction reads what earlier agents stored under: ${keys.join(', ')}.`);
  // Where both `{key}` and `{key?}` stand, the key is required.
  return keys.filter((key) => !(key.endsWith('?') && found.has(key.slice(0, -1))));
}

function readLlmAgent(top: Field, file: string, identity: Identity): ModelAgentConfig {
  const access = noAccess();
  for (const item of top.get('sub_agents').items()) {
    const reference = readReference(item, file);
    if (reference) addSubAgent(access, item, { ...reference, handoff: true });
  }
  for (const tool of top.get('tools').items()) addTool(access, tool, file);
  // A sub-agent here never hands the conversation back or sideways, so only `false` is a change.
  for (const key of ['disallow_transfer_to_parent', 'disallow_transfer_to_peers']) {
    if (top.get(key).flag() === false)
      top.get(key).warn('In Muster, a sub-agent hands over only to its own sub-agents.');
  }
  const instruction = top.get('instruction').text()?.replace(STATE_KEY, '{$1}');
  const parts = [top.get('static_instruction').text(), instruction].filter(Boolean);
  return {
    ...identity,
    model: readModel(top),
    instruction: instructionOr(top, parts.join('\n\n'), identity.description),
    reads: stateKeysIn(top.get('instruction')),
    output_key: top.get('output_key').word(),
    ...accessKeys(access),
  };
}

function readWorkflow(
  top: Field,
  file: string,
  identity: Identity,
  agentClass: string,
): SequenceConfig | undefined {
  const subAgents = top.get('sub_agents');
  const steps = subAgents.items().flatMap((item) => {
    const reference = readReference(item, file);
    if (reference) item.mapped(`${reference.name} is a step.`);
    return reference ? [item.made(reference)] : [];
  });
  if (steps.length === 0)
    return subAgents.fail(
      `This ${agentClass} has no step that Muster can run.`,
      'List files under `sub_agents`, each as `config_path`.',
    );
  const repeat = agentClass === 'LoopAgent' ? (top.get('max_iterations').limit() ?? ENDLESS) : undefined;
  return {
    kind: 'sequence',
    ...identity,
    model: readModel(top),
    steps,
    parallel: agentClass === 'ParallelAgent' || undefined,
    repeat,
  };
}

export function readAdk(top: Field, file: string): AgentConfig | undefined {
  const identity = { name: readName(top.get('name'), file), description: top.get('description').word() };
  const field = top.get('agent_class');
  const agentClass = (field.word() ?? 'LlmAgent').replace(/^(com\.)?google\.adk\.(.*\.)?/, '');
  if (/^(Llm)?Agent$/.test(agentClass)) return readLlmAgent(top, file, identity);
  if (/^(Sequential|Parallel|Loop)Agent$/.test(agentClass))
    return readWorkflow(top, file, identity, agentClass);
  return field.fail(
    `The agent class ${agentClass} is code, which Muster cannot run.`,
    'Use LlmAgent, SequentialAgent, ParallelAgent or LoopAgent.',
  );
}
