import { tryParseJson, type JsonSchema } from '../../../core/json.ts';
import type { LlamaModel, Sequence } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { AnswerOptions } from './driver.ts';
import { createTokenDecoder } from './token-text.ts';

/** What the runtime's grammars write when the value is complete. */
const GRAMMAR_END = '\n\n\n\n';
const REPEAT_WINDOW = 64;
const LOOP = { repeats: 3, leastTokens: 300, longestPeriod: 400 };

export interface Writer {
  /** Has the model go on from the tokens, until it ends its turn or `isDone` says so. */
  text(tokens: number[], isDone: (text: string) => boolean, most?: number): Promise<string>;
  /** The same under a grammar, for one JSON value. */
  json(tokens: number[], schema: JsonSchema): Promise<string>;
  /** Whether the answer's tokens ran out, which all its parts draw on, or it was stopped in a loop. */
  isCut(): boolean;
}

function isWholeJson(text: string): boolean {
  return text.endsWith(GRAMMAR_END) || (/[\]}"]\s*$/.test(text) && tryParseJson(text) !== undefined);
}

/** At temperature 0, a model that has said the same thing over and over will not stop by itself. */
function isLooping(tokens: number[]): boolean {
  const repeatsEvery = (period: number): boolean => {
    const span = Math.max(LOOP.leastTokens, LOOP.repeats * period);
    if (tokens.length < span) return false;
    for (let back = 1; back <= span - period; back++)
      if (tokens.at(-back) !== tokens.at(-back - period)) return false;
    return true;
  };
  for (let period = 1; period <= LOOP.longestPeriod; period++) if (repeatsEvery(period)) return true;
  return false;
}

export function createWriter(
  { llama, library }: Runtime,
  model: LlamaModel,
  sequence: Sequence,
  { maxTokens, sampling, stop }: AnswerOptions,
): Writer {
  let left = maxTokens;
  let isCut = false;

  async function write(
    tokens: number[],
    isDone: (text: string) => boolean,
    most = Infinity,
    grammar?: object,
  ): Promise<string> {
    isCut ||= left === 0;
    if (isCut || stop.aborted) return '';
    // The last token is evaluated in any case, since only that gives the next one's odds.
    await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
    const written: number[] = [];
    const { temperature, repeatPenalty, dryRepeatPenalty } = sampling;
    const options = {
      temperature,
      dryRepeatPenalty,
      repeatPenalty: repeatPenalty
        ? { penalty: repeatPenalty.penalty, punishTokens: () => written.slice(-REPEAT_WINDOW) }
        : undefined,
      grammarEvaluationState: grammar && new library.LlamaGrammarEvaluationState({ model, grammar }),
    };
    const decode = createTokenDecoder(model);
    let text = '';
    for await (const token of sequence.evaluate(tokens.slice(sequence.nextTokenIndex), options)) {
      written.push(token);
      left--;
      text += decode(token);
      if (isDone(text) || stop.aborted || written.length >= most) break;
      isCut = left === 0 || isLooping(written);
      if (isCut) break;
    }
    return text;
  }

  return {
    text: write,
    json: async (tokens, schema) =>
      (await write(tokens, isWholeJson, Infinity, await llama.createGrammarForJsonSchema(schema))).trim(),
    isCut: () => isCut,
  };
}
