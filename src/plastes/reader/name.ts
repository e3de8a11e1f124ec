import { find, has, type Pattern } from './pattern.ts';
import { is, type Sentence, unquoted } from './words.ts';

/** Each ends just before the name. */
const BEFORE_NAME: Pattern[] = [
  'agent/bot/assistant/router/one/something/panel/pipeline/tool ,? called/named',
  'call/name it/this',
  '^ agent? name :/is',
];

/** `Create a "Mail Sorter" agent`, `Build "Mail Sorter": …` */
const QUOTED_NAME: Pattern = '^ please? create/build/make/write/generate me? DET? new? agent? QUOTE';

/** Takes the agent's own name out of the request, so that it is never read as a destination or a job. */
export function readName(sentences: Sentence[]): { name?: string; sentences: Sentence[] } {
  for (const sentence of sentences) {
    const quoted = find(sentence, QUOTED_NAME);
    const start = quoted ? quoted.end - 1 : find(sentence, ...BEFORE_NAME)?.end;
    if (start === undefined || !is(sentence[start], 'OPEN')) continue;
    let end = start + 1;
    while (is(sentence[end], 'CAPITAL') && is(sentence[end], 'OPEN')) end++;
    const words = sentence.slice(start, end);
    const name = words.map(unquoted).join(' ');
    for (const word of words) word.labels = new Set(['OWN_NAME']);
    const isOnlyNaming = has(sentence, 'OWN_NAME agent? ./$') && start < 8;
    return { name, sentences: sentences.filter((other) => other !== sentence || !isOnlyNaming) };
  }
  return { sentences };
}
