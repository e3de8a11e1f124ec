// Claude Code sub-agents and GitHub Copilot agents: front matter, then the instruction.
import type { AgentConfig } from '../../../core/agent-config.ts';
import type { JsonObject } from '../../../core/json.ts';
import { accessKeys } from '../access.ts';
import type { Field } from '../field.ts';
import { namedModel, readTurnLimit, toModel } from '../models.ts';
import { instructionOr, nameOfFile, readName, stemOf, toName } from '../names.ts';
import type { FrontMatter } from './front-matter.ts';
import { readAccess, type MarkdownFormat } from './tools.ts';

const COPILOT_KEYS = ['mcp-servers', 'handoffs', 'target', 'infer'];
const COSMETIC_KEYS = [
  'color',
  'argument-hint',
  'target',
  'infer',
  'user-invocable',
  'user-invokable',
  'disable-model-invocation',
  'metadata',
  'author',
  'category',
  'tags',
  'license',
  'hidden',
];

export function markdownFormatOf(file: string, keys: JsonObject): MarkdownFormat {
  if (/\.(agent|chatmode)\.md$|[/\\]\.github[/\\]agents[/\\]/i.test(file)) return 'copilot';
  if (/[/\\]\.claude[/\\]/.test(file)) return 'claude';
  return COPILOT_KEYS.some((key) => key in keys) ? 'copilot' : 'claude';
}

export function readMarkdown(
  top: Field,
  file: string,
  { body, isDoubtful }: FrontMatter,
  format: MarkdownFormat,
): AgentConfig | undefined {
  const description = top.get('description').word();
  if (!body && !description)
    return top.fail('The file is empty.', 'Write the instruction below the front matter.');

  const name =
    format === 'copilot' ? toName(stemOf(file), nameOfFile(file)) : readName(top.get('name'), file);
  if (format === 'copilot') top.ignore('name');
  top.ignore(...COSMETIC_KEYS);
  top.get('handoffs').drop('`handoffs` are buttons in an editor, not delegation, and are dropped.');

  return {
    name,
    version: top.get('version').word(),
    description,
    model: toModel(top.get('model'), namedModel(top.get('model'))),
    instruction: instructionOr(top, body, description),
    ...accessKeys(readAccess(top, file, format, isDoubtful)),
    limits: readTurnLimit(top.get('maxTurns')),
  };
}
