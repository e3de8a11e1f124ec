import type { AgentFile } from './parsed-file.ts';
import type { AgentConfig } from '../core/agent-config.ts';
import { isError, type Diagnostic } from '../core/diagnostic.ts';
import { MusterError } from '../core/errors.ts';
import { statIfPresent } from '../system/files.ts';
import { detectYamlFormat, guessYamlFormat, looksLikeMarkdown } from './formats/detect.ts';
import { MAX_AGENT_FILE_BYTES } from './limits.ts';
import { checkingPartial } from './partial.ts';
import { openSource, readSource } from './read-source.ts';
import { agentRuleProblems } from './schema/agent-rules.ts';
import { agentSchema } from './schema/agent.ts';
import { settleValues } from './schema/as-meant.ts';
import { checkShape, newerFormat } from './schema/check.ts';
import { inFileOrder, type Problem, type Source } from './source.ts';
import { diagnose, parseYaml, type YamlDocument } from './yaml/document.ts';

const EMPTY_FILE: Problem = {
  path: [],
  message: 'The file is empty.',
  hint: 'An agent needs two keys, `name:` and `instruction:`.',
};

function diagnoseAgent(document: YamlDocument, isBase: boolean): Diagnostic[] {
  if (document.syntaxErrors.length > 0) return document.syntaxErrors;
  const decisive = document.value === null ? EMPTY_FILE : newerFormat(document.value);
  if (decisive) return [diagnose(document, decisive)];
  settleValues(document);
  const problems = checkingPartial(document.value, isBase, () => [
    ...checkShape(agentSchema, document),
    ...agentRuleProblems(document.value),
  ]);
  return inFileOrder([
    ...document.slips.map(({ diagnostic }) => diagnostic),
    ...problems.map((problem) => diagnose(document, problem)),
  ]);
}

async function toAgentFile(source: Source | Diagnostic, isBase = false): Promise<AgentFile> {
  const { file } = source;
  if ('severity' in source)
    return { file, format: 'muster', diagnostics: [source], locate: () => ({ file }) };
  const document = /\.(md|markdown)$/i.test(file) ? undefined : parseYaml(source);
  const isBroken = document !== undefined && document.syntaxErrors.length > 0;
  if (!document || (isBroken && looksLikeMarkdown(source))) {
    return (await import('./formats/convert.ts')).convertMarkdown(source);
  }
  const guessed = isBroken ? guessYamlFormat(source) : undefined;
  // A recipe is a template, and may be sound though it is not YAML.
  const foreign = guessed === 'goose' ? guessed : detectYamlFormat(document.value, source);
  if (foreign) return (await import('./formats/convert.ts')).convertYaml(source, foreign, document);

  const diagnostics = diagnoseAgent(document, isBase);
  const config = diagnostics.some(isError) ? undefined : (document.value as AgentConfig);
  const format = guessed ?? 'muster';
  return { file, format, config, diagnostics, locate: (path) => document.locate(path) };
}

/** Faults in the content are diagnostics, and are never thrown. */
export async function parseAgentFile(
  text: string,
  file: string,
  { isBase = false } = {},
): Promise<AgentFile> {
  return toAgentFile(openSource(text, file, MAX_AGENT_FILE_BYTES), isBase);
}

/** A base needs neither a name nor an instruction. */
export async function readAgentFile(file: string, { isBase = false } = {}): Promise<AgentFile> {
  if (!statIfPresent(file)) {
    throw new MusterError('agent_file_not_found', `There is no file ${file}.`, { hint: 'Check the path.' });
  }
  return toAgentFile(readSource(file, MAX_AGENT_FILE_BYTES), isBase);
}
