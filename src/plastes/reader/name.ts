import type { Shape } from '../analysis.ts';
import { find, has, type Pattern } from './pattern.ts';
import { titleCase } from './phrases.ts';
import { is, isSpecific, type Sentence, unquoted } from './words.ts';

/** Each ends with the name's first word. */
const NAMING: Pattern[] = [
  'agent/bot/assistant/router/one/something/panel/pipeline/tool ,? called/named OPEN',
  'call/name it/this QUOTE/CAPITAL',
  'a/an OPEN? agent/bot/assistant/router ,? QUOTE',
  '^/and call/name it/this OPEN',
  '^ agent? name :/is OPEN',
  '^ please? create/build/make me? DET? new? agent? QUOTE',
];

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

/** A name from the request's first telling words: `Summarise Article`, `Ticket Router`. */
export function inventName(sentences: Sentence[], shape: Shape): string {
  const words = sentences.flat().filter((word) => !is(word, 'QUOTE', 'ADDRESS', 'ADVERB', 'VALUE'));
  if (shape === 'router') {
    const arrival = words.find(
      (word) => is(word, 'MESSAGE') && is(word, 'NOUN') && !is(word, 'thing', 'things', 'stuff'),
    );
    return titleCase(
      `${arrival?.text.toLowerCase().replace(/ies$/, 'y').replace(/s$/, '') ?? 'message'} router`,
    );
  }
  const telling = words
    .slice(
      Math.max(
        words.findIndex((word) => is(word, 'COMPOSE')),
        0,
      ),
    )
    .filter((word) => (isSpecific(word) || is(word, 'MESSAGE')) && !is(word, 'panel', 'pipeline'));
  const parts = telling.slice(0, shape === 'single' ? 3 : 1).map((word) => word.text);
  return titleCase([...parts, ...(shape === 'single' ? [] : [shape])].join(' ')) || 'Assistant';
}
