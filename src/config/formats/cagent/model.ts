import type { ModelChoice, ModelSettings } from '../../../core/agent-config.ts';
import type { Field } from '../field.ts';
import { namedModel, readTemperature, splitModel, toModel } from '../models.ts';
import { readSetting, respellVariables } from '../variables.ts';

function connectionOf(definition: Field): ModelSettings {
  const keyVariable = definition.get('token_key').word();
  return {
    base_url: readSetting(definition.get('base_url'), respellVariables),
    api_key: keyVariable && `\${${keyVariable}}`,
    temperature: readTemperature(definition.get('temperature')),
    max_output_tokens: definition.get('max_tokens').limit(),
  };
}

/** A provider that the file defines lends its settings to each model that has none of its own. */
function withProvider(model: ModelSettings, top: Field): ModelSettings {
  const defined = top.get('providers').get(model.provider ?? '');
  if (!defined.isSet) return model;
  defined.ignore('api_type');
  const own = Object.entries(model).filter(([, value]) => value !== undefined);
  const provider = defined.get('provider', 'type').word() ?? 'openai-compatible';
  return { ...connectionOf(defined), ...Object.fromEntries(own), provider };
}

function definedModel(definition: Field): ModelSettings {
  if (typeof definition.value === 'string') return splitModel(definition.value);
  return {
    provider: definition.get('provider').word(),
    name: readSetting(definition.get('model'), respellVariables),
    ...connectionOf(definition),
  };
}

/** A key of `models`, `provider/model`, or `auto`. Several with commas take turns there. */
export function readModel(field: Field, top: Field): ModelChoice | undefined {
  const [first = '', ...others] = readSetting(field, respellVariables)?.split(',') ?? [];
  if (others.length > 0) field.warn(`These models take turns in cagent. Only ${first} is used.`);
  const definition = top.get('models').get(first.trim());
  if (definition.isSet) return toModel(field, withProvider(definedModel(definition), top));
  return toModel(
    field,
    withProvider(first.includes('/') ? splitModel(first.trim()) : namedModel(field), top),
  );
}
