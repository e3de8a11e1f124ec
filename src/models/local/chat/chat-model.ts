import { MusterError, messageOf } from '../../../core/errors.ts';
import type { ModelReply } from '../../../core/model.ts';
import { createQueue } from '../queue.ts';
import type { ChatWrapper, LlamaModel } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { createContexts, type Contexts } from './contexts.ts';
import { generate, type LoadedChat, type Turn } from './generate.ts';
import { chooseWrapper } from './wrapper.ts';

/** One GGUF file, loaded once for all its callers, who take turns. */
export interface ChatModel {
  /** Loads the model, and gives the size of its context. */
  load(contextTokens: number | undefined, signal: AbortSignal): Promise<number>;
  generate(turn: Turn): Promise<ModelReply>;
  /** Resolves when no native call is under way. */
  idle(): Promise<void>;
}

export function createChatModel(file: string, runtime: Runtime): ChatModel {
  const queue = createQueue();
  const contextsBySize = new Map<number | undefined, Contexts>();
  let model: LlamaModel | undefined;
  let wrapper: ChatWrapper | undefined;

  async function load(contextTokens: number | undefined, signal: AbortSignal): Promise<LoadedChat> {
    model ??= await runtime.load(file, signal);
    wrapper ??= chooseWrapper(runtime.library, model);
    const contexts =
      contextsBySize.get(contextTokens) ?? (await createContexts(runtime, model, contextTokens));
    contextsBySize.set(contextTokens, contexts);
    return { runtime, model, wrapper, contexts };
  }

  async function answer(turn: Turn): Promise<ModelReply> {
    const loaded = await load(turn.settings.context_tokens, turn.signal);
    try {
      return await runtime.compute(() => generate(loaded, turn));
    } catch (error) {
      if (error instanceof MusterError) throw error;
      throw new MusterError('model_failed', `${turn.name} failed: ${messageOf(error)}`, {
        hint: 'Check that the file is a chat model, or name another.',
        cause: error,
      });
    }
  }

  return {
    load: (contextTokens, signal) =>
      queue(async () => (await load(contextTokens, signal)).contexts.size, signal),
    generate: (turn) => queue(() => answer(turn), turn.signal),
    idle: () => queue(async () => {}),
  };
}
