import type { Condition } from '../core/agent-config.ts';
import { MusterError } from '../core/errors.ts';
import type { RunInput } from '../core/input.ts';
import type { ModelAgent, SubAgent } from '../core/plan.ts';
import type { Scope } from './scope.ts';

/** Below this score, a message is about none of the topics. */
const NEAR = 0.14;
/** Up to this score it may well be about none, so a model that can tell is asked. */
const SURELY_NEAR = 0.22;
/** The lead over the second best that settles a route without a model. */
const CLEARLY_AHEAD = 0.08;

const LITERAL_TESTS = {
  contains: (value, wanted) => value.includes(wanted),
  starts_with: (value, wanted) => value.startsWith(wanted),
  ends_with: (value, wanted) => value.endsWith(wanted),
} satisfies Record<string, (value: string, wanted: string) => boolean>;

interface Rule {
  to: SubAgent;
  when: Condition;
}

type Fields = (field: string | undefined) => string[];

interface Decision {
  to?: SubAgent;
  reason: string;
}

/** Letter case, the form of an accent and the kind of space make no difference to a reader, nor here. */
function comparable(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
}

function byLiteral(rules: Rule[], valuesOf: Fields): Decision | undefined {
  for (const { to, when } of rules) {
    const values = valuesOf(when.field).map((value) => comparable(value).trim());
    for (const [name, holds] of Object.entries(LITERAL_TESTS)) {
      const texts = [when[name as keyof typeof LITERAL_TESTS] ?? []].flat();
      const met = texts.find((text) => values.some((value) => holds(value, comparable(text))));
      if (met !== undefined)
        return { to, reason: `${when.field ?? 'the input'} ${name.replace('_', ' ')} "${met}"` };
    }
  }
  return undefined;
}

/** Best first, or `null` with no embedder. Rules that look at different fields are scored apart. */
async function scoreTopics(
  scope: Scope,
  rules: Rule[],
  valuesOf: Fields,
): Promise<(Rule & { score: number })[] | null> {
  const scored = [];
  for (const [index, field] of [...new Set(rules.map(({ when }) => when.field))].entries()) {
    const [text] = valuesOf(field);
    if (!text?.trim()) continue;
    const group = rules.filter(({ when }) => when.field === field);
    const topics = group.map(({ when: { about = [] } }) => (Array.isArray(about) ? about : [about]));
    const scores = await scope.host.nearness(`${scope.span}/about:${index + 1}`, text, topics);
    if (!scores) return null;
    scored.push(...group.map((rule, position) => ({ ...rule, score: scores[position] ?? 0 })));
  }
  return scored.sort((a, b) => b.score - a.score);
}

async function byMeaning(
  scope: Scope,
  rules: Rule[],
  valuesOf: Fields,
  hasFallback: boolean,
): Promise<Decision | undefined> {
  const modelDecides = async (): Promise<boolean> =>
    (await scope.host.describeModel(`${scope.span}/route`, scope.choices)).decides;

  const scored = await scoreTopics(scope, rules, valuesOf);
  if (!scored) {
    if (await modelDecides()) return { reason: 'there is no embedder for the about rules' };
    throw new MusterError(
      'model_unavailable',
      'Routing by meaning needs the embedder, which could not be had.',
      {
        remedy: { action: 'capable_model' },
      },
    );
  }
  const [best, second] = scored;
  if (!best) return undefined;
  const figures = `${best.score.toFixed(2)}${second ? `; next ${second.to.name}, ${second.score.toFixed(2)}` : ''}`;
  const isNear = best.score >= NEAR;
  if (best.score >= SURELY_NEAR && best.score - (second?.score ?? 0) >= CLEARLY_AHEAD) {
    return { to: best.to, reason: `nearest by meaning (${figures})` };
  }
  if (!isNear && hasFallback) return undefined;
  const doubt = isNear ? 'a close call' : 'no topic is near';
  return (await modelDecides())
    ? { reason: `${doubt} (${best.to.name}, ${figures})` }
    : { to: best.to, reason: `nearest by meaning, though ${doubt} (${figures})` };
}

function byDefault(rules: Rule[], valuesOf: Fields, fallback: SubAgent | undefined): Decision {
  const absent = rules.find(({ when }) => valuesOf(when.field).length === 0)?.when.field;
  const reason = `no ${fallback ? 'other ' : ''}rule matched${absent ? `; the input has no ${absent}` : ''}`;
  return { to: fallback, reason };
}

/** Tries the `when` rules: literal ones in the file's order, then meaning, then `otherwise`. */
export async function chooseRoute(
  scope: Scope,
  agent: ModelAgent,
  input: RunInput,
): Promise<SubAgent | undefined> {
  if (!agent.subAgents.some(({ when }) => when)) return undefined;
  const rules = agent.subAgents.flatMap((to) => (typeof to.when === 'object' ? [{ to, when: to.when }] : []));
  const topical = rules.filter(({ when }) => when.about !== undefined);
  const fallback = agent.subAgents.find(({ when }) => when === 'otherwise');
  const valuesOf: Fields = (field) => scope.host.parsers.fieldValues(input, field);

  const { to, reason } =
    byLiteral(rules, valuesOf) ??
    (await byMeaning(scope, topical, valuesOf, fallback !== undefined)) ??
    byDefault(rules, valuesOf, fallback);
  scope.host.emit({ type: 'routed', span: scope.span, agent: agent.name, to: to?.name, reason });
  return to;
}
