import { existsSync } from 'node:fs';
import type { Workspace } from '../../core/workspace.ts';
import type { ChatModel } from './chat/chat-model.ts';
import { modelPath, prepareModel } from './fetch/model-file.ts';
import { EMBEDDER } from './known-models.ts';
import { createEmbedder, type Embedder } from './meaning/embedder.ts';
import { createQueue } from './queue.ts';
import type { ModelSource } from './reference.ts';
import { runtimeFolder } from './runtime/install.ts';
import { startRuntime, type Runtime } from './runtime/runtime.ts';

/** The runtime and the models in memory. Each is fetched and loaded once, however many ask. */
export interface LoadedModels {
  chat(source: ModelSource, signal: AbortSignal): Promise<ChatModel>;
  hasEmbedder(): boolean;
  embedder(signal: AbortSignal): Promise<Embedder>;
  close(): Promise<void>;
}

export function createLoadedModels(workspace: Workspace): LoadedModels {
  // Callers take turns rather than share a promise, so that one's cancelling does not fail another.
  const queue = createQueue();
  const chats = new Map<string, ChatModel>();
  let embedder: Embedder | undefined;
  let started: Promise<Runtime> | undefined;
  const runtime = (): Promise<Runtime> => (started ??= startRuntime(workspace));

  async function openChat(source: ModelSource, signal: AbortSignal): Promise<ChatModel> {
    const file = await prepareModel(workspace, source, signal);
    const { createChatModel } = await import('./chat/chat-model.ts');
    const chat = chats.get(file) ?? createChatModel(workspace, file, await runtime());
    chats.set(file, chat);
    return chat;
  }

  async function openEmbedder(signal: AbortSignal): Promise<Embedder> {
    embedder ??= await createEmbedder(workspace, await prepareModel(workspace, EMBEDDER, signal), runtime);
    return embedder;
  }

  return {
    chat: async (source, signal) =>
      chats.get(modelPath(workspace, source)) ?? queue(() => openChat(source, signal), signal),
    hasEmbedder: () => existsSync(modelPath(workspace, EMBEDDER)) && existsSync(runtimeFolder(workspace)),
    embedder: async (signal) => embedder ?? queue(() => openEmbedder(signal), signal),
    close: () =>
      queue(async () => {
        await Promise.all([embedder, ...chats.values()].map(async (model) => model?.idle()));
        const running = await started?.catch(() => undefined);
        chats.clear();
        embedder = started = undefined;
        await running?.llama.dispose();
      }),
  };
}
