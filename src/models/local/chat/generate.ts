import { randomUUID } from 'node:crypto';
import type { ModelSettings } from '../../../core/agent-config.ts';
import { MusterError } from '../../../core/errors.ts';
import { tryParseJson } from '../../../core/json.ts';
import type { Delta, ModelReply, ModelRequest } from '../../../core/model.ts';
import { plural } from '../../../core/text.ts';
import type { ChatFunctions, ChatOptions, ChatWrapper, LlamaModel } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { endOfBriefReply } from './brevity.ts';
import type { Contexts } from './contexts.ts';
import { toGrammarSchema } from './grammar-schema.ts';
import { toChatHistory } from './history.ts';

const OUTPUT_TOKENS = { usual: 4096, tiny: 1024 };
const MIN_ANSWER_TOKENS = 32;
/** Kept free, because the library drops the oldest messages in silence when a context fills. */
const SPARE_TOKENS = 32;
const MAX_PARALLEL_CALLS = 8;
/** Weights under this size belong to a model that seldom stops by itself. */
const TINY_BYTES = 400 * 1024 * 1024;
const TINY_LIMITS = { maxLength: 200, maxItems: 4 };
/** A tool's choices are listed in the prompt, and an answer's are not. */
const MAX_CHOICES = { tool: 12, answer: 201 };

export interface LoadedChat {
  runtime: Runtime;
  model: LlamaModel;
  wrapper: ChatWrapper;
  contexts: Contexts;
}

export interface Turn {
  name: string;
  settings: ModelSettings;
  /** Ends a plain reply after a few sentences. */
  brief: boolean;
  request: ModelRequest;
  onDelta(delta: Delta): void;
  signal: AbortSignal;
}

function answerRoom({ name }: Turn, promptTokens: number, contextTokens: number): number {
  const room = contextTokens - promptTokens - SPARE_TOKENS;
  if (room >= MIN_ANSWER_TOKENS) return room;
  throw new MusterError(
    'context_exceeded',
    `The prompt has ${plural(promptTokens, 'token')}, and ${name} has room for ${contextTokens.toLocaleString('en')} with its answer.`,
    { hint: "Shorten the input, raise the model's context_tokens, or name a model with a larger context." },
  );
}

/** Penalties keep a tiny model out of loops. They would stop a capable one from quoting its input. */
function sampling(
  isTiny: boolean,
  { temperature = 0 }: ModelSettings,
): Pick<ChatOptions, 'temperature' | 'repeatPenalty' | 'dryRepeatPenalty'> {
  if (!isTiny) return { temperature, repeatPenalty: false };
  return {
    temperature,
    repeatPenalty: { penalty: 1.1, lastTokens: 64 },
    dryRepeatPenalty: { strength: 0.8 },
  };
}

/** One model call. The caller sees to it that calls on one model do not overlap. */
export async function generate(
  { runtime, model, wrapper, contexts }: LoadedChat,
  turn: Turn,
): Promise<ModelReply> {
  const { request, signal } = turn;
  const isTiny = model.size < TINY_BYTES;
  const limits = isTiny ? TINY_LIMITS : {};
  const answer =
    request.schema && toGrammarSchema(request.schema, { ...limits, maxChoices: MAX_CHOICES.answer });
  const tools = new Map(
    request.tools.map(({ name, description, parameters }) => {
      const schema = { type: 'object', ...parameters };
      return [name, { description, ...toGrammarSchema(schema, { ...limits, maxChoices: MAX_CHOICES.tool }) }];
    }),
  );
  const functions: ChatFunctions | undefined =
    tools.size > 0
      ? Object.fromEntries(
          [...tools].map(([name, { description, schema }]) => [name, { description, params: schema }]),
        )
      : undefined;

  const chatHistory = toChatHistory(request);
  const prompt = wrapper
    .generateContextState({ chatHistory, availableFunctions: functions, documentFunctionParams: true })
    .contextText.tokenize(model.tokenizer);
  const wanted = turn.settings.max_output_tokens ?? OUTPUT_TOKENS[isTiny ? 'tiny' : 'usual'];
  const maxTokens = Math.min(wanted, answerRoom(turn, prompt.length, contexts.size));
  const sequence = await contexts.prepare(prompt, signal);

  const enough = new AbortController();
  let text = '';
  const onTextChunk = (chunk: string): void => {
    if (enough.signal.aborted || signal.aborted) return;
    const end = turn.brief && !answer ? endOfBriefReply(text + chunk) : undefined;
    const added = end === undefined ? chunk : chunk.slice(0, Math.max(0, end - text.length));
    text += added;
    if (end !== undefined) enough.abort();
    if (added && !answer) turn.onDelta({ type: 'text', text: added });
  };
  const tokensBefore = sequence.tokenMeter.usedOutputTokens;
  const chat = new runtime.library.LlamaChat({ contextSequence: sequence, chatWrapper: wrapper });
  const { functionCalls = [], metadata } = await chat
    .generateResponse(chatHistory, {
      ...sampling(isTiny, turn.settings),
      signal: AbortSignal.any([signal, enough.signal]),
      stopOnAbortSignal: true,
      maxTokens,
      grammar: answer && (await runtime.llama.createGrammarForJsonSchema(answer.schema)),
      functions,
      documentFunctionParams: true,
      maxParallelFunctionCalls: MAX_PARALLEL_CALLS,
      contextShift: { size: 1 },
      onTextChunk,
    })
    .finally(() => chat.dispose());
  signal.throwIfAborted();

  // A constrained answer is passed on whole, because the nulls of its optional properties must go first.
  const value = answer ? tryParseJson(text) : undefined;
  if (answer && value !== undefined) {
    text = JSON.stringify(answer.restore(value));
    turn.onDelta({ type: 'text', text });
  }
  const toolCalls = functionCalls.map(({ functionName, params, raw }) => ({
    id: `call_${randomUUID().slice(0, 8)}`,
    name: functionName,
    arguments: JSON.stringify(tools.get(functionName)?.restore(params) ?? {}),
    opaque: { llamaCall: raw },
  }));
  const isCut = metadata.stopReason === 'maxTokens' && value === undefined && !enough.signal.aborted;
  return {
    message: { role: 'assistant', text, toolCalls },
    finish: isCut ? 'length' : 'stop',
    usage: {
      input_tokens: prompt.length,
      output_tokens: sequence.tokenMeter.usedOutputTokens - tokensBefore,
    },
  };
}
