// A context keeps the state of the tokens that it has evaluated. With a few of them, an agent that
// delegates finds its own conversation still there when the sub-agent returns.
import { freemem } from 'node:os';
import { MusterError, messageOf } from '../../../core/errors.ts';
import type { Reporter } from '../../../core/workspace.ts';
import type { LlamaModel, Sequence } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Prompt } from './driver.ts';
import { createPromptReader } from './prompt-reader.ts';
import type { SavedPrefixes } from './saved-prefixes.ts';

const MAX_CONTEXTS = 3;
/** A context of the usual size takes over 1 GiB, so a further one is made only with plenty to spare. */
const SPARE_BYTES = 4 * 1024 ** 3;
const DEFAULT_CONTEXT_TOKENS = 16_384;
/** Fewer tokens than this are quicker to evaluate again than a context is to make. */
const WORTH_KEEPING = 128;
/** A prefix that was read in less time is not worth its room on the disk. */
const WORTH_SAVING_MS = 1000;
/** The chat library may write the end of a prompt in its own way, so that is left to it. */
const TAIL_TOKENS = 8;

export interface Contexts {
  /** Tokens in each. */
  size: number;
  /**
   * The context that has most of the prompt already, unless that would wipe another conversation. It has then
   * evaluated all but the prompt's last slice, and can be cancelled meanwhile.
   */
  prepare(prompt: Pick<Prompt, 'tokens' | 'fixedTokens'>, signal: AbortSignal): Promise<Sequence>;
}

export interface ContextOptions {
  runtime: Pick<Runtime, 'makeContext'>;
  /** The size that the user asked for. */
  tokens?: number;
  saved: SavedPrefixes;
  reporter: Reporter;
  freeMemory?: () => number;
}

export async function createContexts(
  model: LlamaModel,
  { runtime, tokens: wanted, saved, reporter, freeMemory = freemem }: ContextOptions,
): Promise<Contexts> {
  const contextSize = wanted ?? { max: Math.min(DEFAULT_CONTEXT_TOKENS, model.trainContextSize) };
  const first = await runtime
    .makeContext((threads) => model.createContext({ contextSize, threads }))
    .catch((error: unknown) => {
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
  /** How many of a context's tokens can be had again from the disk. */
  const restorable = new Map<Sequence, number>();
  const startReading = createPromptReader(reporter);
  let room = MAX_CONTEXTS - 1;

  async function another(): Promise<Sequence | undefined> {
    // When memory is short, the ones that exist will do.
    if (freeMemory() < SPARE_BYTES || room-- <= 0) return undefined;
    const context = await runtime
      .makeContext((threads) =>
        model.createContext({ contextSize: size, threads, failedCreationRemedy: false }),
      )
      .catch(() => {});
    return context?.getSequence();
  }

  async function pick(prompt: number[]): Promise<Sequence> {
    const kept = (sequence: Sequence): number => sequence.compareContextTokens(prompt).firstDifferentIndex;
    const losesLittle = (sequence: Sequence): boolean =>
      sequence.nextTokenIndex - Math.max(kept(sequence), restorable.get(sequence) ?? 0) <
      Math.max(WORTH_KEEPING, kept(sequence));
    const [best] = sequences.filter(losesLittle).sort((a, b) => kept(b) - kept(a));
    return best ?? (await another()) ?? sequences.reduce((oldest) => oldest);
  }

  return {
    size,
    async prepare({ tokens, fixedTokens }, signal) {
      const sequence = await pick(tokens);
      if (sequences.includes(sequence)) sequences.splice(sequences.indexOf(sequence), 1);
      sequences.push(sequence);

      const fixed = tokens.slice(0, fixedTokens);
      const reading = startReading(sequence, tokens.length, signal);
      if (sequence.compareContextTokens(fixed).firstDifferentIndex < fixed.length) {
        restorable.delete(sequence);
        let isSaved = await saved.restore(sequence, fixed);
        if (!isSaved) {
          const started = performance.now();
          await reading.through(fixed);
          isSaved = performance.now() - started >= WORTH_SAVING_MS && (await saved.save(sequence, fixed));
        }
        if (isSaved) restorable.set(sequence, fixed.length);
      }
      await reading.finish(tokens.slice(0, -TAIL_TOKENS));
      return sequence;
    },
  };
}
