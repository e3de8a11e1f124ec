// Checks, by code, that a model's draft still says what the request said.
import type { Analysis, RequiredSubAgent } from '../analysis.ts';
import { bareName, fold, isSameAgent, mentions } from '../names.ts';
import { literalsOf, topicsOf } from '../rules.ts';

const QUOTED =
  /(?<![\p{L}\p{N}])(?:"([^"\n]{1,80})"|“([^”\n]{1,80})”|['‘]([^'’\n]{1,80})['’]|`([^`\n]{1,80})`)(?![\p{L}\p{N}])/gu;
const ADDRESS = /https?:\/\/[^\s"'<>]*[\w/]|(?<![\w.+-])[\w.+-]*@[\w-]+(?:\.[\w-]+)*|(?<!\w)#[a-z][\w-]*/gi;
/** A capital in mid-sentence, after a word that points at a place or a party. */
const PROPER_NAME =
  /\b(?:to|called|named|in|on|from|via|into|the|our)\s+(\p{Lu}[\p{L}\p{N}&-]+(?: \p{Lu}[\p{L}\p{N}&-]+){0,3})/gu;
const DELEGATION = /\b[Dd]elegate\b[^.;,]{0,40}?\bto (?:the )?(\p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+){0,3})/gu;
const PLACES = '(?:channel|sheet|spreadsheet|workbook|folder|calendar|webhook|bucket)';
const SENTENCE_END = /(?<=[.!?])\s+|\n+/;

/** The quoted words, addresses and names of a request. */
function termsOf(words: string): string[] {
  const quoted = [...words.matchAll(QUOTED)].map((match) => match.slice(1).join(''));
  const named = [...words.matchAll(PROPER_NAME)].map(([, name = '']) => name);
  return [...new Set([...quoted, ...(words.match(ADDRESS) ?? []), ...named])];
}

/** The terms of the request that the agent would never hear of. Its example cases do not count. */
export function lostTerms(words: string, analysis: Analysis): string[] {
  const { agent_name, agent_description, step_by_step_logic, required_tools, required_sub_agents } = analysis;
  const kept = fold(
    [
      agent_name,
      agent_description,
      ...step_by_step_logic,
      ...required_tools.flatMap(({ name, description }) => [name, description]),
      ...required_sub_agents.flatMap(({ name, description, expected_behavior, when }) => [
        name,
        description,
        expected_behavior,
        ...literalsOf(when),
        ...topicsOf(when),
      ]),
    ].join(' '),
  );
  return termsOf(words).filter((term) => !kept.includes(fold(term.replace(/ (Agent|Department|Team)$/, ''))));
}

export function sentencesWith(words: string, terms: string[]): string[] {
  return words.split(SENTENCE_END).filter((sentence) => terms.some((term) => sentence.includes(term)));
}

/** Whether a would-be sub-agent is a channel, a sheet or an address, which only a tool can reach. */
export function isPlace(words: string, { name }: RequiredSubAgent): boolean {
  if (/^#|\S@\S/.test(name) || new RegExp(`-${PLACES}$`).test(bareName(name))) return true;
  const bare = bareName(name).replaceAll('-', '[-_ ]');
  if (bare === '') return false;
  const uses = words.match(new RegExp(`#?\\b${bare}\\b(?:["'”’]? ${PLACES}\\b)?`, 'gi')) ?? [];
  const asPlace = new RegExp(`^#| ${PLACES}$`, 'i');
  return uses.length > 0 && uses.every((use) => asPlace.test(use));
}

/** The texts that a rule looks for and that the user never wrote. */
export function inventedLiterals(words: string, { when }: RequiredSubAgent): string[] {
  return literalsOf(when).filter((literal) => !words.toLowerCase().includes(literal.toLowerCase()));
}

/** Those that a step delegates to and that are not listed. */
export function unlistedDelegates({ step_by_step_logic, required_sub_agents }: Analysis): string[] {
  const named = [...step_by_step_logic.join('\n').matchAll(DELEGATION)].map(([, name = '']) => name);
  const isListed = (name: string): boolean =>
    required_sub_agents.some(
      (listed) =>
        isSameAgent(listed.name, name) ||
        mentions(listed.name, bareName(name)) ||
        mentions(name, bareName(listed.name)),
    );
  return [...new Set(named)].filter((name) => !isListed(name));
}

export function doubtsAbout(words: string, analysis: Analysis): string[] {
  return [
    ...lostTerms(words, analysis).map(
      (term) => `The request says "${term}", and the draft has lost it. Keep it, spelled the same.`,
    ),
    ...analysis.required_sub_agents
      .filter((subAgent) => isPlace(words, subAgent))
      .map(({ name }) => `"${name}" is a place, not a sub-agent. Reach it with a tool in required_tools.`),
    ...unlistedDelegates(analysis).map(
      (name) => `A step delegates to "${name}", which is not in required_sub_agents.`,
    ),
  ];
}
