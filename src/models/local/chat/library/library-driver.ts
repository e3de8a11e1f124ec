import type { ModelRequest } from '../../../../core/model.ts';
import type { ChatWrapper, LlamaLibrary, LlamaModel } from '../../runtime/llama-types.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { MAX_PARALLEL_CALLS, type Driver, type Prompt, type PromptOptions } from '../driver.ts';
import { toGrammarSchema } from '../grammar-schema.ts';
import { toChatHistory } from './history.ts';

function chooseWrapper(library: LlamaLibrary, model: LlamaModel, thinks: boolean): ChatWrapper {
  return library.resolveChatWrapper(model, {
    warningLogs: false,
    customWrapperSettings: { qwen: { thoughts: thinks ? 'auto' : 'discourage' } },
  });
}

/** Drives any other model through the runtime's own chat wrappers, which it matches to the model's template. */
export function createLibraryDriver({ library, llama }: Runtime, model: LlamaModel): Driver {
  const plain = chooseWrapper(library, model, false);
  let thinking: ChatWrapper | undefined;

  function prepare(request: ModelRequest, { thoughtTokens, limits }: PromptOptions): Prompt {
    // A grammar leaves no room for thoughts here.
    const thinks = thoughtTokens > 0 && !request.schema;
    const chatWrapper = thinks ? (thinking ??= chooseWrapper(library, model, true)) : plain;
    const tools = new Map(
      request.tools.map(({ name, description, parameters }) => [
        name,
        { description, ...toGrammarSchema({ type: 'object', ...parameters }, limits) },
      ]),
    );
    const described = [...tools].map(([name, { description, schema }]) => [
      name,
      { description, params: schema },
    ]);
    const functions = tools.size > 0 ? Object.fromEntries(described) : undefined;
    const tokensOf = (messages: ModelRequest['messages']): number[] =>
      chatWrapper
        .generateContextState({
          chatHistory: toChatHistory({ ...request, messages }),
          availableFunctions: functions,
          documentFunctionParams: true,
        })
        .contextText.tokenize(model.tokenizer);
    const tokens = tokensOf(request.messages);
    const another = tokensOf([
      ...request.messages.slice(0, request.fixedMessages ?? 0),
      { role: 'user', text: '.' },
    ]);

    return {
      tokens,
      fixedTokens: Math.max(
        0,
        tokens.findIndex((token, index) => token !== another[index]),
      ),
      async answer(sequence, { maxTokens, sampling, schema, stop, onText }) {
        const chat = new library.LlamaChat({ contextSequence: sequence, chatWrapper });
        const { functionCalls = [], metadata } = await chat
          .generateResponse(toChatHistory(request), {
            ...sampling,
            signal: stop,
            stopOnAbortSignal: true,
            maxTokens,
            budgets: { thoughtTokens: thinks ? thoughtTokens : 0 },
            grammar: schema && (await llama.createGrammarForJsonSchema(schema)),
            functions,
            documentFunctionParams: true,
            maxParallelFunctionCalls: MAX_PARALLEL_CALLS,
            contextShift: { size: 1 },
            onTextChunk: onText,
          })
          .finally(() => chat.dispose());
        const calls = functionCalls.map(({ functionName, params, raw }) => ({
          name: functionName,
          arguments: JSON.stringify(tools.get(functionName)?.restore(params) ?? {}),
          opaque: { llamaCall: raw },
        }));
        return { calls, isCut: metadata.stopReason === 'maxTokens' };
      },
    };
  }

  // For a template whose calls it cannot render, the library falls back on a syntax of its own, in silence.
  const madeUp = library.ChatWrapper.defaultSettings.functions.call.prefix;
  return {
    format: plain.wrapperName,
    rendersTools: plain.settings.functions.call.prefix !== madeUp,
    prepare,
  };
}
