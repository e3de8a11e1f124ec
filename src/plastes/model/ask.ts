import { isObject, parseModelJson } from '../../core/json.ts';
import type { Message } from '../../core/message.ts';
import type { Model, Usage } from '../../core/model.ts';

/** One thing to find out. A small model answers several of these better, and sooner, than one large question. */
export interface SmallQuestion {
  system: string;
  /** Worked examples, each a text and its answer. An embedded model reads them once, and keeps them. */
  examples: [text: string, answer: string][];
  answerTokens: number;
}

/** Gives the answer's lines. It is the caller's job to check them: there may be none, or nonsense. */
export type Ask = (question: SmallQuestion, text: string) => Promise<string[]>;

/** Bullets, numbers and bold type, which models add whatever the examples show. */
const DECORATION = /^\s*(?:[-*•]\s+|\d+[.)]\s+)|\*\*|^```.*/g;

export function createAsker(model: Model, signal: AbortSignal): { ask: Ask; usage: Usage } {
  const usage = { input_tokens: 0, output_tokens: 0 };
  const ask: Ask = async ({ system, examples, answerTokens }, text) => {
    const shown = examples.flatMap(([given, answer]): Message[] => [
      { role: 'user', text: given },
      { role: 'assistant', text: answer, toolCalls: [] },
    ]);
    const messages: Message[] = [...shown, { role: 'user', text }];
    const request = { system, messages, tools: [], fixedMessages: shown.length, answerTokens };
    const reply = await model.generate(request, () => {}, signal);
    usage.input_tokens += reply.usage.input_tokens;
    usage.output_tokens += reply.usage.output_tokens;
    // No question asks for JSON, and its lines would pass for answers.
    if (isObject(parseModelJson(reply.message.text))) return [];
    const lines = reply.message.text.split('\n').map((line) => line.replace(DECORATION, '').trim());
    // The last line of an answer that was cut is not whole, though a first word may say all.
    const whole = reply.finish === 'stop' || lines.length === 1 ? lines : lines.slice(0, -1);
    return whole.filter(Boolean);
  };
  return { ask, usage };
}

/** The lines of the form `label: text`. */
export function labelled(lines: string[]): { label: string; text: string }[] {
  return lines.flatMap((line) => {
    const [, label, text] = /^([^:]{1,80}):\s*(\S.*)$/.exec(line) ?? [];
    return label && text ? { label: label.trim(), text } : [];
  });
}

/** The answer's first word, if it is one of these. */
export function oneOf<Word extends string>(lines: string[], words: readonly Word[]): Word | undefined {
  const first = /\p{L}+/u.exec(lines[0] ?? '')?.[0].toLowerCase();
  return words.find((word) => word === first);
}
