import type { Shape } from '../analysis.ts';
import { find, has, type Pattern } from './pattern.ts';
import { titleCase } from './phrases.ts';
import { is, isSpecific, readSentences, type Sentence, textOf, unquoted, type Word } from './words.ts';

/** Each ends with the name's first word. */
const NAMING: Pattern[] = [
  'agent/bot/assistant/router/panel/pipeline ,? called/named OPEN',
  'call/name it QUOTE/CAPITAL',
  'a/an OPEN? agent/bot/assistant/router ,? QUOTE',
  '^ agent? name :/is OPEN',
  'create/build/make/set me/up? DET? new? QUOTE',
];

/** The name that the request itself gives the agent, if any. */
export function givenName(text: string): string | undefined {
  return takeName(readSentences(text)).name;
}

/** Finds the agent's own name, and blanks its labels so that it is never read as a destination or a job. */
export function takeName(sentences: Sentence[]): { name?: string; sentences: Sentence[] } {
  for (const sentence of sentences) {
    const naming = find(sentence, ...NAMING);
    if (!naming) continue;
    let end = naming.end;
    while (is(sentence[end], 'CAPITAL') && is(sentence[end], 'OPEN')) end++;
    const words = sentence.slice(naming.end - 1, end);
    const name = words.map(unquoted).join(' ');
    for (const word of words) word.labels = new Set(['OWN_NAME']);
    const saysMore = sentence.some((word) => isSpecific(word) && !/^(?:name|call)/i.test(word.text));
    const isOnlyNaming = has(sentence, 'OWN_NAME agent? ./$') && !saysMore && !has(sentence, 'ROUTING');
    return { name, sentences: sentences.filter((other) => other !== sentence || !isOnlyNaming) };
  }
  return { sentences };
}

/** A name from the request's first telling words: `Ticket Router`, `Summarise Meeting Notes`. */
export function inventName(words: Word[], shape: Shape): string {
  const plain = words.filter((word) => !is(word, 'QUOTE', 'ADDRESS', 'VALUE', 'panel', 'pipeline'));
  const telling = plain.filter((word) => is(word, 'MESSAGE') || (shape !== 'router' && isSpecific(word)));
  if (shape === 'single') return titleCase(textOf(telling.slice(0, 3)) || 'assistant');
  const subject = telling[0]?.text.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') ?? 'message';
  return titleCase(`${subject} ${shape}`);
}
