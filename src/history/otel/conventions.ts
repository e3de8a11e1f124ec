// A run's tree in OpenTelemetry's semantic conventions for generative AI.
import type { AssistantMessage } from '../../core/message.ts';
import { asText } from '../../core/json.ts';
import type { RunNode } from '../tree.ts';

export type Attributes = Record<string, string | number | string[] | undefined>;

export interface Described {
  name: string;
  isClient: boolean;
  attributes: Attributes;
}

const PROVIDER_NAMES = new Map([['google', 'gcp.gemini']]);

function finishReason({ reply }: RunNode): string | undefined {
  if (reply?.finish === 'filtered') return 'content_filter';
  return reply?.finish === 'stop' && reply.message.toolCalls.length > 0 ? 'tool_call' : reply?.finish;
}

function describeModelCall(node: RunNode): Described {
  const [provider = '', ...rest] = node.name.split('/');
  const model = rest.join('/');
  const reason = finishReason(node);
  return {
    name: `chat ${model}`,
    isClient: provider !== 'local',
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': PROVIDER_NAMES.get(provider) ?? provider,
      'gen_ai.request.model': model,
      'gen_ai.response.finish_reasons': reason && [reason],
      'gen_ai.usage.input_tokens': node.reply?.usage.input_tokens,
      'gen_ai.usage.output_tokens': node.reply?.usage.output_tokens,
    },
  };
}

/** Only model calls carry tokens, because back ends add up those of every span. */
export function describeNode(node: RunNode): Described {
  const internal = (operation: string, attributes: Attributes): Described => ({
    name: `${operation} ${node.name}`,
    isClient: false,
    attributes: { 'gen_ai.operation.name': operation, ...attributes },
  });
  switch (node.kind) {
    case 'model':
      return describeModelCall(node);
    case 'tool':
      return internal('execute_tool', { 'gen_ai.tool.name': node.name, 'gen_ai.tool.type': 'function' });
    case 'agent':
    case 'member':
      return internal('invoke_agent', { 'gen_ai.agent.name': node.name });
    case 'panel':
    case 'sequence':
      return internal('invoke_workflow', { 'gen_ai.workflow.name': node.name });
  }
}

function partsOf({ text, toolCalls }: AssistantMessage): unknown[] {
  const calls = toolCalls.map(({ id, name, arguments: args }) => ({
    type: 'tool_call',
    id,
    name,
    arguments: args,
  }));
  return text === '' ? calls : [{ type: 'text', content: text }, ...calls];
}

/** What was said, for a user who asks for it. `input` is given for the root. */
export function contentOf(
  node: RunNode,
  input: string | undefined,
  stringify: (value: unknown) => string,
): Attributes {
  if (node.kind === 'tool') {
    const result = node.result ?? node.error?.message;
    return {
      'gen_ai.tool.call.arguments': stringify(node.args),
      'gen_ai.tool.call.result': result === undefined ? undefined : stringify(result),
    };
  }
  const output = node.result === undefined ? undefined : [{ type: 'text', content: asText(node.result) }];
  const parts = node.reply ? partsOf(node.reply.message) : output;
  return {
    'gen_ai.input.messages':
      input && stringify([{ role: 'user', parts: [{ type: 'text', content: input }] }]),
    'gen_ai.output.messages':
      parts && stringify([{ role: 'assistant', parts, finish_reason: finishReason(node) ?? 'stop' }]),
  };
}
