import { MusterError } from '../../core/errors.ts';
import { searchTools } from '../../tools/search/search.ts';
import type { Cli, Outcome } from '../command.ts';
import { withApp } from '../with-app.ts';
import { toolJson, toolTable } from './display.ts';

export async function search(
  cli: Cli,
  words: string[],
  options: { limit: number; wordsOnly?: boolean },
): Promise<Outcome> {
  const { workspace, signal } = cli;
  const text = words.join(' ').trim();
  if (!text)
    throw new MusterError('usage', 'There is nothing to search for.', {
      hint: 'Try `muster tools search "send an email"`.',
    });

  return withApp(cli, {}, async (app) => {
    const embed = options.wordsOnly ? undefined : await app.models.embedder('cached', signal);
    const matches = await searchTools(workspace, app.tools.all(), text, { limit: options.limit, embed });
    if (matches.length === 0)
      workspace.reporter.note('No tool matches. Add some with `muster tools add --from`.');
    return {
      json: matches.map(({ tool, score }) => ({ ...toolJson(tool), score: Number(score.toFixed(4)) })),
      text: toolTable(matches.map(({ tool }) => tool)),
    };
  });
}
