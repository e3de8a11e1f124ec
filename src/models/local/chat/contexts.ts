// A context keeps the state of the tokens that it has evaluated. With a few of them, an agent that
// delegates finds its own conversation still there when the sub-agent returns.
import { MusterError, messageOf } from '../../../core/errors.ts';
import type { LlamaModel, Sequence } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';

const MAX_CONTEXTS = 3;
const DEFAULT_CONTEXT_TOKENS = 16_384;
/** Fewer tokens than this are quicker to evaluate again than a context is to make. */
const WORTH_KEEPING = 128;
/** The chat library may write the end of a prompt in its own way, so that is left to it. */
const TAIL_TOKENS = 8;
/** Native code cannot be interrupted, so a prompt is read in slices of about this long. */
const SLICE_MS = 1000;
const SLICE_TOKENS = { least: 16, most: 512 };

export interface Contexts {
  /** Tokens in each. */
  size: number;
  /**
   * The context that has most of the prompt already, unless that would wipe another conversation. It has then
   * evaluated all but the prompt's last slice, and can be cancelled meanwhile.
   */
  prepare(prompt: number[], signal: AbortSignal): Promise<Sequence>;
}

export async function createContexts(
  runtime: Runtime,
  model: LlamaModel,
  wanted?: number,
): Promise<Contexts> {
  const { threads } = runtime;
  const contextSize = wanted ?? { max: Math.min(DEFAULT_CONTEXT_TOKENS, model.trainContextSize) };
  const first = await model.createContext({ contextSize, threads }).catch((error: unknown) => {
    throw new MusterError(
      'model_unavailable',
      `Could not make room for the model's context: ${messageOf(error)}`,
      {
        hint: "Lower the model's context_tokens, close other programs, or name a smaller model.",
        cause: error,
      },
    );
  });
  const size = Math.min(first.contextSize, wanted ?? Infinity);
  /** The one used longest ago comes first. */
  const sequences = [first.getSequence()];
  let room = MAX_CONTEXTS - 1;
  let sliceTokens = SLICE_TOKENS.least;

  async function another(): Promise<Sequence | undefined> {
    if (room-- <= 0) return undefined;
    // When memory is short, the ones that exist will do.
    const context = await model
      .createContext({ contextSize: size, threads, failedCreationRemedy: false })
      .catch(() => {});
    return context?.getSequence();
  }

  async function pick(prompt: number[]): Promise<Sequence> {
    const kept = (sequence: Sequence): number => sequence.compareContextTokens(prompt).firstDifferentIndex;
    const losesLittle = (sequence: Sequence): boolean =>
      sequence.nextTokenIndex - kept(sequence) < Math.max(WORTH_KEEPING, kept(sequence));
    const [best] = sequences.filter(losesLittle).sort((a, b) => kept(b) - kept(a));
    return best ?? (await another()) ?? sequences.reduce((oldest) => oldest);
  }

  /** Each call into native code has a fixed cost, so what fits in one slice is left for the answer's first. */
  async function readAhead(sequence: Sequence, prompt: number[], signal: AbortSignal): Promise<void> {
    const head = prompt.slice(0, -TAIL_TOKENS);
    if (sequence.compareContextTokens(head).firstDifferentIndex >= head.length) return;
    await sequence.adaptStateToTokens(head, false);
    while (sequence.nextTokenIndex < head.length) {
      signal.throwIfAborted();
      const unread = head.slice(sequence.nextTokenIndex);
      if (unread.length <= sliceTokens && !sequence.needsCheckpoints) return;
      const slice = unread.slice(0, sliceTokens);
      const started = performance.now();
      await sequence.evaluateWithoutGeneratingNewTokens(slice);
      const fitting = Math.floor((slice.length * SLICE_MS) / (performance.now() - started));
      sliceTokens = Math.max(SLICE_TOKENS.least, Math.min(SLICE_TOKENS.most, fitting));
    }
    if (sequence.needsCheckpoints) await sequence.takeCheckpoint();
  }

  return {
    size,
    async prepare(prompt, signal) {
      const sequence = await pick(prompt);
      if (sequences.includes(sequence)) sequences.splice(sequences.indexOf(sequence), 1);
      sequences.push(sequence);
      await readAhead(sequence, prompt, signal);
      return sequence;
    },
  };
}
