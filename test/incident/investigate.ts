import { stemmer } from 'stemmer';
import { aggregate as aggregateWith } from '../../src/engine/panel/aggregator.ts';
import { extractSignals } from '../../src/bundled/incident/extract.ts';
import { findingsFrom } from '../../src/bundled/incident/members.ts';
import { sandbox } from '../support/sandbox.ts';

const aggregate = (all: Parameters<typeof aggregateWith>[0]) => aggregateWith(all, stemmer);

/** Runs the extractor and the rule-based members in this process, on files in a folder called `case`. */
export async function investigate(files: Record<string, string | Uint8Array>, input = '') {
  const box = sandbox(files);
  const attachments = Object.keys(files).length > 0 ? [{ name: 'case', path: box.dir }] : [];
  const context = {
    attachments,
    workspace: box.workspace(),
    signal: new AbortController().signal,
    ownFiles: {},
  };
  const { signals: drafts, notes } = await extractSignals({ input }, context);
  const signals = drafts.map((draft, index) => ({ ...draft, id: `sig_${index + 1}` }));
  const findings = aggregate(
    (['log', 'metric', 'trace', 'commit', 'config'] as const).flatMap((agent) =>
      findingsFrom(agent, signals).findings.map((finding) => ({ agent, finding })),
    ),
  );
  return { signals, notes, findings, best: findings[0] };
}
