// What Muster decides by code, put into words for a tool where only a model can decide it.
import type { When } from '../../../core/agent-config.ts';
import type { PanelAgent, SequenceAgent } from '../../../core/plan.ts';

export interface Route {
  when: When;
  to: string;
}

const VERBS = [
  ['contains', 'contains'],
  ['starts_with', 'starts with'],
  ['ends_with', 'ends with'],
  ['about', 'is about'],
] as const;

function describeRoute({ when, to }: Route): string {
  if (when === 'otherwise') return `- Otherwise, delegate to ${to}.`;
  const tests = VERBS.flatMap(([key, verb]) => {
    const texts = [when[key] ?? []].flat().map((text) => JSON.stringify(text));
    return texts.length > 0 ? [`${verb} ${texts.join(' or ')}`] : [];
  });
  return `- If the ${when.field ?? 'input'} ${tests.join(', or ')}, delegate to ${to}.`;
}

export function describeRoutes(routes: Route[]): string {
  const rank = ({ when }: Route): number => (when === 'otherwise' ? 2 : Number(when.about !== undefined));
  const lines = routes.toSorted((a, b) => rank(a) - rank(b)).map(describeRoute);
  return ['Route by the first of these rules that fits, in any letter case:', ...lines].join('\n');
}

export function describeGroup(group: PanelAgent | SequenceAgent, names: string[]): string {
  const list = names.join(', ');
  if (group.kind === 'panel') {
    return `Give the input to each of these agents: ${list}. Merge their findings, and put first those that several agree on.`;
  }
  if (group.parallel) return `Give the input to each of these agents: ${list}. Reply with all their answers.`;
  return [
    `Call these agents in this order: ${list}. Give each the input and the earlier answers.`,
    group.repeat > 1 && `Do so for up to ${group.repeat} rounds.`,
    group.until && `Stop when an answer holds ${JSON.stringify(group.until)}.`,
    'Reply with the last answer.',
  ]
    .filter(Boolean)
    .join(' ');
}
