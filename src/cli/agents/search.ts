import { listing } from '../columns.ts';
import { searchAgents } from '../../resolver/registries/search.ts';
import { plural } from '../../core/text.ts';
import type { Cli, Outcome } from '../command.ts';
import { cell } from './cells.ts';

export async function search(
  { workspace, signal }: Cli,
  words: string[],
  options: { registry?: string; limit: number },
): Promise<Outcome> {
  const { reporter } = workspace;
  const { hits, total, failures } = await searchAgents(workspace, words.join(' '), { ...options, signal });
  // "No match" would be a guess when a registry did not answer.
  if (failures[0] && total === 0) return { error: failures[0] };
  for (const { message } of failures) reporter.warn(message);
  if (total === 0) reporter.note('No agent matches.');
  if (total > hits.length)
    reporter.note(`Showing ${hits.length} of ${plural(total, 'agent')}. Add words, or raise --limit.`);
  const rows = hits.map(({ name, version = '', registry = 'bundled', installed = '', description }) => [
    name,
    version,
    registry,
    installed,
    cell(description),
  ]);
  const heading = ['NAME', 'LATEST', 'REGISTRY', 'INSTALLED', 'DESCRIPTION'];
  return { json: hits, text: rows.length > 0 ? listing([heading, ...rows]) : undefined };
}
