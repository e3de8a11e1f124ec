import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { invalidFile } from '../../config/invalid-file.ts';
import { MAX_AGENT_FILE_BYTES } from '../../config/limits.ts';
import { readSource } from '../../config/read-source.ts';
import { checkShape, newerFormat } from '../../config/schema/check.ts';
import { triggerFileSchema, type TriggerConfig } from '../../config/schema/triggers.ts';
import { formatPath, inFileOrder, type KeyPath, type Problem } from '../../config/source.ts';
import { diagnose, parseYaml } from '../../config/yaml/document.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { MusterError, toMusterError } from '../../core/errors.ts';
import { inputsOf, type Values } from '../../core/inputs.ts';
import { agentOf, type Plan } from '../../core/plan.ts';
import { expandVariables, type Environment } from '../../core/variables.ts';
import { ruleProblems } from '../../planner/rule-checks.ts';
import { isPath } from '../../resolver/names/reference.ts';
import { filesIn, missingInputs, readValues, refuseMissing } from '../../runners/inputs.ts';
import { statIfPresent } from '../../system/files.ts';
import type { Trigger, TriggerFile } from '../trigger.ts';
import { publicUrlOf, sourceOf, targetsOf, type Site } from './settings.ts';

const DEFAULT_CONCURRENCY = 8;

interface Reading {
  file: string;
  env: Environment;
  plan(reference: string): Promise<Plan>;
  problems: Problem[];
  secrets: string[];
}

function siteFor(root: KeyPath, { file, env, problems, secrets }: Reading): Site {
  const fail: Site['fail'] = (path, message, hint) =>
    problems.push({ path: [...root, ...path], message, hint });
  function value(text: string, path: KeyPath): string {
    try {
      const filled = expandVariables(text, env, formatPath([...root.slice(1), ...path]));
      // An empty secret would let anybody sign.
      if (filled.trim() === '')
        fail(path, `${formatPath([...root.slice(1), ...path])} is empty.`, 'Give its variable a value.');
      return filled;
    } catch (thrown) {
      const { message, hint = '' } = toMusterError(thrown);
      fail(path, message, hint);
      return '';
    }
  }
  function secret(text: string, path: KeyPath): string {
    const filled = value(text, path);
    secrets.push(filled);
    return filled;
  }
  return { folder: dirname(file), value, secret, fail };
}

async function inputsIn(site: Site, { inputs = {} }: TriggerConfig, plan: Plan): Promise<Values> {
  const declared = inputsOf(plan);
  const values = Object.fromEntries(
    Object.entries(inputs).map(([name, written]) => {
      const value = typeof written === 'string' ? site.value(written, ['inputs', name]) : written;
      return [name, declared[name]?.type === 'file' ? resolve(site.folder, String(value)) : value];
    }),
  );
  try {
    await readValues(plan, values, filesIn(site.folder));
    refuseMissing(plan, missingInputs(plan, values));
  } catch (thrown) {
    site.fail(['inputs'], toMusterError(thrown).message, "Give the agent's inputs under `inputs`.");
  }
  return values;
}

async function triggerOf(
  name: string,
  config: TriggerConfig,
  reading: Reading,
): Promise<Trigger | undefined> {
  const { allow = [], concurrency = DEFAULT_CONCURRENCY } = config;
  const site = siteFor(['triggers', name], reading);
  const [source, targets] = [sourceOf(site, config), targetsOf(site, config)];
  const reference = isPath(config.agent) ? resolve(site.folder, config.agent) : config.agent;
  try {
    const plan = await reading.plan(reference);
    for (const { index, ...words } of await ruleProblems(allow, 'allow', Object.values(plan.agents)))
      reading.problems.push({ path: ['triggers', name, 'allow', index], severity: 'warning', ...words });
    return (
      source && {
        file: reading.file,
        name,
        reference,
        agent: agentOf(plan).name,
        source,
        allow,
        inputs: await inputsIn(site, config, plan),
        concurrency,
        targets,
      }
    );
  } catch (thrown) {
    const { message, hint = '' } = toMusterError(thrown);
    site.fail(['agent'], message, hint);
    return undefined;
  }
}

/** Throws `invalid_file` with every fault, those of its agents and its variables too. */
export async function readTriggerFile(
  path: string,
  { env, plan }: Pick<Reading, 'env' | 'plan'>,
): Promise<TriggerFile & { warnings: Diagnostic[] }> {
  if (!statIfPresent(path))
    throw new MusterError('invalid_input', `File not found: ${path}`, {
      hint: 'Check the path given with --triggers.',
    });
  const refusal = (diagnostics: Diagnostic[]): MusterError =>
    invalidFile(path, inFileOrder(diagnostics), 'Fix the file, and start again.');
  const source = readSource(path, MAX_AGENT_FILE_BYTES);
  if ('severity' in source) throw refusal([source]);
  const document = parseYaml(source);
  if (document.syntaxErrors.length > 0) throw refusal(document.syntaxErrors);
  const newer = newerFormat(document.value);
  const faults = (newer ? [newer] : checkShape(triggerFileSchema, document)).map((problem) =>
    diagnose(document, problem),
  );
  const errors = [...document.slips.map(({ diagnostic }) => diagnostic), ...faults];
  if (errors.length > 0) throw refusal(errors);

  const reading: Reading = { file: realpathSync(path), env, plan, problems: [], secrets: [] };
  const written = document.value as { public_url?: string; triggers: Record<string, TriggerConfig> };
  const publicUrl = publicUrlOf(siteFor([], reading), written.public_url);
  const entries = Object.entries(written.triggers);
  if (entries.length === 0)
    reading.problems.push({ path: ['triggers'], message: 'There is no trigger.', hint: 'Add one by name.' });
  const triggers: Trigger[] = [];
  for (const [name, config] of entries) {
    const trigger = await triggerOf(name, config, reading);
    if (trigger) triggers.push(trigger);
  }
  const diagnostics = reading.problems.map((problem) => diagnose(document, problem));
  if (diagnostics.some(({ severity }) => severity === 'error')) throw refusal(diagnostics);
  return { path: reading.file, triggers, secrets: reading.secrets, publicUrl, warnings: diagnostics };
}
