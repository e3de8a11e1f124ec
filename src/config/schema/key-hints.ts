import { suggest } from '../../core/suggest.ts';

/** What other tools, and habit, call our keys. */
const OTHER_NAMES: Record<string, string[]> = {
  instruction: ['prompt', 'system', 'system_prompt', 'system_message'],
  description: ['desc', 'summary'],
  model: ['llm'],
  name: ['id', 'title', 'model'],
  agent: ['path', 'file', 'config_path'],
  mcp_servers: ['mcp', 'servers'],
  output_schema: ['schema', 'output', 'response_format'],
  parameters: ['params', 'arguments', 'args', 'input_schema', 'schema'],
  timeout_seconds: ['timeout'],
  seconds: ['timeout', 'timeout_seconds'],
  steps: ['max_steps', 'max_turns', 'max_iterations'],
  tokens: ['max_tokens'],
  max_output_tokens: ['max_tokens'],
  transport: ['type'],
  kind: ['type'],
  when: ['if', 'condition'],
  input: ['prompt'],
};

/** Keys that are right in another place. The hint applies where its `beside` key is known. */
const MISPLACED = [
  { keys: ['members', 'quorum', 'signals'], beside: 'instruction', hint: 'Only a panel has it: add `kind: panel`.' },
  { keys: ['steps', 'repeat', 'until'], beside: 'instruction', hint: 'Only a sequence has it: add `kind: sequence`. A limit goes under `limits`.' },
  { keys: ['temperature', 'provider', 'api_key', 'base_url'], beside: 'model', hint: 'It goes under `model`.' },
  { keys: ['contains', 'starts_with', 'ends_with', 'about', 'field'], beside: 'when', hint: 'It goes under `when`.' },
  { keys: ['url'], beside: 'args', hint: 'A server has `command` or `url`, not both.' },
  { keys: ['command'], beside: 'transport', hint: 'A server has `command` or `url`, not both.' },
];

/** The known key that an unknown one stands for. */
export function meantKey(key: string, known: string[]): string | undefined {
  return suggest(key, known) ?? known.find((candidate) => suggest(key, OTHER_NAMES[candidate] ?? []));
}

export function hintForUnknownKey(key: string, known: string[]): string {
  if (/[:=]/.test(key)) return 'Write `key: value`, with a colon and then a plain space.';
  const misplaced = MISPLACED.find(({ keys, beside }) => keys.includes(key) && known.includes(beside));
  if (misplaced) return misplaced.hint;
  const meant = meantKey(key, known);
  return meant ? `Did you mean \`${meant}\`?` : `Check its indentation. The keys here are: ${known.join(', ')}.`;
}
