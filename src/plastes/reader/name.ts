import type { Shape } from '../analysis.ts';
import { find, has, type Pattern, splitAt } from './pattern.ts';
import { titleCase } from './phrases.ts';
import { is, isSpecific, readSentences, type Sentence, textOf, unquoted, type Word } from './words.ts';

/** Each ends with the name's first word. */
const NAMING: Pattern[] = [
  'agent/bot/assistant/router/one/something/panel/pipeline/tool ,? called/named OPEN',
  'call/name it/this QUOTE/CAPITAL',
  'a/an OPEN? agent/bot/assistant/router ,? QUOTE',
  '^/and call/name it/this OPEN',
  '^ agent? name :/is OPEN',
  'create/build/building/make/together me? DET? new? agent? QUOTE',
  'set up DET? QUOTE',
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
    const isOnlyNaming =
      has(sentence, 'OWN_NAME agent? ./$') && !sentence.some(isSpecific) && !has(sentence, 'ROUTING');
    return { name, sentences: sentences.filter((other) => other !== sentence || !isOnlyNaming) };
  }
  return { sentences };
}

/** A name from the request's first telling words: `Ticket Router`, `Summarise Meeting Notes`, `Haiku Assistant`. */
export function inventName(words: Word[], shape: Shape): string {
  if (shape === 'router') {
    const arrival = words.find(
      (word) => is(word, 'MESSAGE') && !is(word, 'thing', 'things', 'stuff', 'incoming', 'inbound'),
    );
    return titleCase(
      `${arrival?.text.toLowerCase().replace(/ies$/, 'y').replace(/s$/, '') ?? 'message'} router`,
    );
  }
  const verb = shape === 'single' ? find(words, '^/that/which/to/first COMPOSE') : undefined;
  const rest = words.slice(verb?.end ?? 0);
  const isThing = (word: Word): boolean =>
    is(word, 'NOUN') &&
    (isSpecific(word) || is(word, 'MESSAGE')) &&
    !is(word, 'QUOTE', 'ADDRESS', 'panel', 'pipeline');
  const [things = []] = splitAt(rest, (word) => !isThing(word));
  const subject = textOf(things.slice(0, 2));
  const name = verb
    ? `${words[verb.end - 1]?.text} ${subject}`
    : `${subject} ${shape === 'single' ? 'assistant' : shape}`;
  return titleCase(name.trim());
}
