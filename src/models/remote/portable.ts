// One request that every provider takes, and the way back from its reply.
import type { Message } from '../../core/message.ts';
import type { ModelReply, ModelRequest } from '../../core/model.ts';
import { portableParameters } from './tool-schema.ts';

const MAX_NAME_LENGTH = 64;
const PORTABLE_NAME = /^[A-Za-z_][\w-]{0,63}$/;

/** Each tool name that a provider would refuse, with the name that stands in for it. */
type Aliases = Map<string, string>;

/** Past calls count too: they may name a tool that is gone, or one that the model made up. */
export function aliasesFor({ tools, messages }: ModelRequest): Aliases {
  const names = new Set(tools.map(({ name }) => name));
  for (const message of messages) if (message.role === 'tool') names.add(message.name);
  const aliases: Aliases = new Map();
  for (const name of [...names].filter((each) => !PORTABLE_NAME.test(each))) {
    const stem = name.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_');
    let alias = stem.slice(0, MAX_NAME_LENGTH);
    for (let count = 2; names.has(alias); count++) {
      alias = `${stem.slice(0, MAX_NAME_LENGTH - `_${count}`.length)}_${count}`;
    }
    names.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

export function toPortable(request: ModelRequest, aliases: Aliases): ModelRequest {
  const renamed = <T extends { name: string }>(item: T): T => ({
    ...item,
    name: aliases.get(item.name) ?? item.name,
  });
  const withAliases = (message: Message): Message => {
    if (message.role === 'assistant') return { ...message, toolCalls: message.toolCalls.map(renamed) };
    return message.role === 'tool' ? renamed(message) : message;
  };
  return {
    ...request,
    tools: request.tools.map((tool) => renamed({ ...tool, parameters: portableParameters(tool.parameters) })),
    messages: aliases.size === 0 ? request.messages : request.messages.map(withAliases),
  };
}

/** Gives each call its tool's real name, and the id and the arguments that some servers leave out. */
export function fromPortable(reply: ModelReply, request: ModelRequest, aliases: Aliases): ModelReply {
  const realNames = new Map(Array.from(aliases, ([name, alias]) => [alias, name]));
  const ids = new Set(['']);
  const toolCalls = reply.message.toolCalls.map((call, position) => {
    const id = ids.has(call.id) ? `call_${request.messages.length}_${position}` : call.id;
    ids.add(id);
    return {
      ...call,
      id,
      name: realNames.get(call.name) ?? call.name,
      arguments: call.arguments.trim() || '{}',
    };
  });
  return { ...reply, message: { ...reply.message, toolCalls } };
}
