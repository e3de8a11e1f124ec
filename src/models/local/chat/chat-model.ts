import { secretsIn } from '../../../core/secrets/names.ts';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { MusterError, messageOf } from '../../../core/errors.ts';
import type { ModelReply } from '../../../core/model.ts';
import { createRedactor } from '../../../core/secrets/redactor.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { sha256 } from '../../../system/digest.ts';
import { createQueue } from '../queue.ts';
import { runtimeFolder } from '../runtime/install.ts';
import type { LlamaModel } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { createContexts, type Contexts } from './contexts.ts';
import type { Driver } from './driver.ts';
import { createFormatDriver } from './format-driver.ts';
import { chooseFormat } from './formats/choose-format.ts';
import { generate, type LoadedChat, type Turn } from './generate.ts';
import { createLibraryDriver } from './library/library-driver.ts';
import { openSavedPrefixes } from './saved-prefixes.ts';
import { requireToolCalls } from './tool-check.ts';

/** One GGUF file, loaded once for all its callers, who take turns. */
export interface ChatModel {
  /** Loads the model, and gives the size of its context. */
  load(contextTokens: number | undefined, signal: AbortSignal): Promise<number>;
  generate(turn: Turn): Promise<ModelReply>;
  /** Resolves when no native call is under way. */
  idle(): Promise<void>;
}

function driverFor(runtime: Runtime, model: LlamaModel): Driver {
  const { general, tokenizer } = model.fileInfo.metadata;
  const format = chooseFormat(general?.architecture ?? '', tokenizer?.chat_template ?? '');
  return format ? createFormatDriver(runtime, model, format) : createLibraryDriver(runtime, model);
}

export function createChatModel(workspace: Workspace, file: string, runtime: Runtime): ChatModel {
  const { home, env, reporter } = workspace;
  const { size, mtimeMs } = statSync(file);
  // What is remembered of a model holds only for these weights on this runtime.
  const identity = sha256(JSON.stringify([file, size, mtimeMs, runtimeFolder(workspace)]));
  const redact = createRedactor(secretsIn(env), 'likely');
  const queue = createQueue();
  const contextsBySize = new Map<number | undefined, Contexts>();
  let model: LlamaModel | undefined;
  let driver: Driver | undefined;
  let callsTools = false;

  const saved = openSavedPrefixes({
    folder: join(home, 'cache', 'prefixes'),
    model: identity,
    holdsSecret(tokens) {
      const text = model?.detokenize(tokens);
      return text === undefined || redact(text) !== text;
    },
  });

  async function load(tokens: number | undefined, signal: AbortSignal): Promise<LoadedChat> {
    model ??= await runtime.load(file, signal);
    driver ??= driverFor(runtime, model);
    const contexts =
      contextsBySize.get(tokens) ?? (await createContexts(model, { runtime, tokens, saved, reporter }));
    contextsBySize.set(tokens, contexts);
    return { model, driver, contexts };
  }

  async function checkedAnswer(loaded: LoadedChat, turn: Turn): Promise<ModelReply> {
    if (turn.request.tools.length > 0 && !callsTools) {
      await requireToolCalls({
        name: turn.name,
        driver: loaded.driver,
        file: join(home, 'cache', 'tool-checks', `${identity}.json`),
        reporter,
        ask: (request) => generate(loaded, { ...turn, request, settings: {}, onDelta() {} }),
      });
      callsTools = true;
    }
    return generate(loaded, turn);
  }

  async function answer(turn: Turn): Promise<ModelReply> {
    const loaded = await load(turn.settings.context_tokens, turn.signal);
    try {
      return await runtime.compute(() => checkedAnswer(loaded, turn));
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
