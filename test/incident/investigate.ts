import { aggregate } from '../../src/engine/panel/aggregator.ts';
import { extractSignals } from '../../src/incident/extract.ts';
import { findingsFrom } from '../../src/incident/members.ts';
import { sandbox } from '../support/sandbox.ts';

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
