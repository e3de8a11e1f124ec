import { basename, dirname, resolve } from 'node:path';
import {
  MAX_SECONDS,
  type AgentConfig,
  type McpServer,
  type ModelAgentConfig,
  type ModelChoice,
} from '../../../core/agent-config.ts';
import { isObject } from '../../../core/json.ts';
import { accessKeys, addServer, addSubAgent, noAccess, type Access } from '../access.ts';
import type { Field } from '../field.ts';
import { readTemperature, readTurnLimit, toModel } from '../models.ts';
import { instructionOr, readName } from '../names.ts';
import { firstFile, pathFrom, promptFile } from '../nearby.ts';
import { readServer } from '../servers.ts';
import { readSetting, respellVariables } from '../variables.ts';
import { addTools, applyPermissions, findDextoAgent } from './tools.ts';

const AGENT_DIR = /\$\{\{\s*dexto\.agent_dir\s*\}\}/g;
const COSMETIC_KEYS = [
  'storage',
  'sessions',
  'logger',
  'telemetry',
  'greeting',
  'prompts',
  'starterPrompts',
  'image',
  'agentCard',
];

type Prompt = Partial<Pick<ModelAgentConfig, 'instruction' | 'files' | 'add_date'>>;

function readContributor(contributor: Field, file: string): Prompt {
  contributor.get('id').skip();
  if (contributor.get('enabled').flag() === false) return contributor.skip() ?? {};
  const type = contributor.get('type').word();
  if (type === 'static') return { instruction: contributor.get('content').text() };
  if (type === 'file') {
    contributor.ignore('options');
    const paths = contributor.get('files').items();
    return {
      files: paths.flatMap((path) => promptFile(path, file, path.word()?.replace(AGENT_DIR, '.') ?? '')),
    };
  }
  const source = contributor.get('source').word() ?? type;
  if (source !== 'date' && source !== 'dateTime') {
    return (
      contributor.drop(
        `The ${source ?? 'untyped'} contributor has no counterpart in Muster, and is dropped.`,
      ) ?? {}
    );
  }
  contributor.mapped("Today's date is added to the instruction.");
  return { add_date: true };
}

function readPrompt(field: Field, file: string): Prompt {
  if (!isObject(field.value)) return { instruction: field.text() };
  const priority = (contributor: Field): number => contributor.get('priority').number() ?? 0;
  const parts = field
    .get('contributors')
    .items()
    .map((contributor) => ({ rank: priority(contributor), ...readContributor(contributor, file) }))
    .sort((a, b) => a.rank - b.rank);
  const files = parts.flatMap((part) => part.files ?? []);
  return {
    instruction: parts.flatMap(({ instruction }) => instruction?.trim() || []).join('\n\n'),
    files: files.length > 0 ? files : undefined,
    add_date: parts.some((part) => part.add_date) || undefined,
  };
}

function readModel(llm: Field): ModelChoice | undefined {
  llm.ignore('router');
  return toModel(llm, {
    provider: llm.get('provider').word(),
    name: readSetting(llm.get('model'), respellVariables),
    base_url: readSetting(llm.get('baseURL'), respellVariables),
    api_key: readSetting(llm.get('apiKey'), respellVariables),
    temperature: readTemperature(llm.get('temperature')),
    max_output_tokens: llm.get('maxOutputTokens').limit(),
    context_tokens: llm.get('maxInputTokens').limit(),
  });
}

/** What follows `--agent`, when the server is Dexto itself serving another agent. */
function servedAgent(server: McpServer): string | undefined {
  if (!('command' in server)) return undefined;
  const words = [server.command, ...(server.args ?? [])].flatMap((word) =>
    word.startsWith('--') ? word.split(/=(.*)/s, 2) : word,
  );
  if (!words.some((word) => /^dexto(@|$)/.test(basename(word))) || !words.includes('mcp')) return undefined;
  const flagAt = words.findIndex((word) => word === '--agent' || word === '-a');
  return flagAt < 0 ? undefined : words[flagAt + 1];
}

function addMcpServer(access: Access, name: string, field: Field, file: string): void {
  if (field.get('enabled').flag() === false) return field.skip();
  const respell = (text: string): string =>
    respellVariables(text).replace(AGENT_DIR, () => resolve(dirname(file)));
  const server = readServer(field, respell, field.get('type').word());
  const optional = field.get('connectionMode').word() !== 'strict';
  const milliseconds = field.get('timeout').limit();
  if (!server) return;

  const served = servedAgent(server);
  if (served === undefined) {
    const timeout_seconds = milliseconds && Math.min(milliseconds / 1000, MAX_SECONDS);
    return addServer(access, field, name, { ...server, timeout_seconds, optional: optional || undefined });
  }
  // Dexto reads a relative path from the working folder, so the file is also sought beside this one.
  const agent = firstFile(file, [served, basename(served)]) ?? findDextoAgent(file, served);
  if (!agent && optional)
    return field.warn(`The agent ${served} is not there, so ${name} cannot be called.`, 'Check the path.');
  addSubAgent(access, field, { name, agent: agent ?? pathFrom(dirname(file), served) });
}

export function readDexto(top: Field, file: string): AgentConfig {
  const access = noAccess();
  addTools(access, top, file);
  for (const [name, server] of top.get('mcpServers').entries()) addMcpServer(access, name, server, file);
  for (const key of ['permissions', 'toolConfirmation']) applyPermissions(access, top.get(key).policy());

  const description = top.get('agentCard').get('description').word() ?? top.get('description').word();
  top.ignore(...COSMETIC_KEYS);
  // The oldest files keep the prompt under `llm`.
  const promptField = (top.get('systemPrompt').isSet ? top : top.get('llm')).get('systemPrompt');
  const prompt = readPrompt(promptField, file);
  return {
    name: readName(top.get(top.get('agentId').isSet ? 'agentId' : 'name'), file),
    description,
    model: readModel(top.get('llm')),
    ...prompt,
    instruction: instructionOr(promptField, prompt.instruction, description),
    ...accessKeys(access),
    limits: readTurnLimit(top.get('llm').get('maxIterations')),
  };
}
