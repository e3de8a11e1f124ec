// Builds a reply from Chat Completions chunks. A reply that was not streamed is one such chunk.
import { asText, isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import type { ToolCall } from '../../../core/message.ts';
import type { ModelReply, Usage } from '../../../core/model.ts';

/** Servers differ in what they leave out, and in whether they write `null` for it. */
type Loose<T> = { [Key in keyof T]?: T[Key] | null };

type CallPiece = Loose<{
  index: number;
  id: string;
  function: Loose<{ name: string; arguments: unknown }>;
  /** Gemini's thought signature. */
  extra_content: JsonObject;
}>;

type Piece = Loose<{
  content: string | { text?: string }[];
  refusal: string;
  tool_calls: CallPiece[];
  /** DeepSeek and Kimi refuse the next step of a tool call without it. */
  reasoning_content: string;
  /** OpenRouter's signed reasoning. */
  reasoning_details: JsonObject[];
}>;

export type Chunk = Loose<{
  choices: Loose<{ delta: Piece; message: Piece; finish_reason: string }>[];
  usage: Loose<{ prompt_tokens: number; completion_tokens: number; total_tokens: number }>;
  error: unknown;
  system_fingerprint: string;
}>;

export interface Draft {
  text: string;
  calls: ToolCall[];
  /** The call that each `index` last stood for. */
  openCalls: Map<number, ToolCall>;
  reasoning: string;
  reasoningDetails: JsonObject[];
  usage: Usage;
  isRefused: boolean;
  finishReason?: string;
}

export function emptyDraft(): Draft {
  const usage = { input_tokens: 0, output_tokens: 0 };
  return {
    text: '',
    calls: [],
    openCalls: new Map(),
    reasoning: '',
    reasoningDetails: [],
    usage,
    isRefused: false,
  };
}

/** Some servers give every call the same index, or none. Others repeat the name or change the id mid-call. */
function startsAnother(open: ToolCall, { id, function: called }: CallPiece): boolean {
  if (!called?.name || !open.name) return false;
  if (id && open.id) return id !== open.id;
  return Boolean(called.arguments) && isObject(tryParseJson(open.arguments));
}

function addCallPiece(draft: Draft, piece: CallPiece, position: number): void {
  const index = piece.index ?? position;
  let call = draft.openCalls.get(index);
  if (!call || startsAnother(call, piece)) {
    call = { id: '', name: '', arguments: '' };
    draft.openCalls.set(index, call);
    draft.calls.push(call);
  }
  call.id ||= piece.id ?? '';
  call.name ||= piece.function?.name ?? '';
  call.arguments += asText(piece.function?.arguments ?? '');
  if (piece.extra_content) call.opaque = { chat: { extra_content: piece.extra_content } };
}

/** A block of reasoning text comes in pieces, and its signature holds only for the whole. */
function addReasoningDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' && 'summary';
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  last[field] = asText(last[field] ?? '') + asText(piece[field] ?? '');
  if (piece.signature) last.signature = piece.signature;
}

/** Returns the text that the chunk adds. */
export function addChunk(draft: Draft, { choices, usage }: Chunk): string {
  if (usage) {
    draft.usage.input_tokens = Number(usage.prompt_tokens) || draft.usage.input_tokens;
    // xAI and Google count reasoning in the total alone.
    const beyondPrompt = draft.usage.input_tokens && Number(usage.total_tokens) - draft.usage.input_tokens;
    const written = Math.max(Number(usage.completion_tokens) || 0, beyondPrompt || 0);
    draft.usage.output_tokens = written || draft.usage.output_tokens;
  }
  const choice = choices?.[0];
  if (choice?.finish_reason) draft.finishReason = choice.finish_reason;
  const piece = choice?.delta ?? choice?.message;
  if (!piece) return '';

  piece.tool_calls?.forEach((call, position) => addCallPiece(draft, call, position));
  piece.reasoning_details?.forEach((detail) => addReasoningDetail(draft.reasoningDetails, detail));
  draft.reasoning += piece.reasoning_content ?? '';
  if (piece.refusal) draft.isRefused = true;

  const content = piece.content || piece.refusal || '';
  const text = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : asText(content);
  draft.text += text;
  return text;
}

/** Gateways pass on the words of the provider behind them. */
function finishOf({ finishReason = '', isRefused }: Draft): ModelReply['finish'] {
  if (isRefused || /content_filter|refusal|safety|recitation|prohibited/i.test(finishReason))
    return 'filtered';
  return /length|max_tokens|context_window/i.test(finishReason) ? 'length' : 'stop';
}

export function toReply(draft: Draft): ModelReply {
  const { text, calls, reasoning, reasoningDetails, usage } = draft;
  const reply: ModelReply = {
    message: { role: 'assistant', text, toolCalls: calls },
    finish: finishOf(draft),
    usage,
  };
  if (reasoningDetails.length > 0) reply.message.opaque = { chat: { reasoning_details: reasoningDetails } };
  else if (reasoning) reply.message.opaque = { chat: { reasoning_content: reasoning } };
  return reply;
}
