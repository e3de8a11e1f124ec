import type { RunResult } from '../../core/events.ts';
import { evidenceFor, queryOf } from '../../core/evidence.ts';
import { isPanelOutput, remarksOn, type PanelOutput } from '../../core/findings.ts';
import { asText } from '../../core/json.ts';
import { clip, oneLine, revealInvisible } from '../../core/text.ts';

/** Slack cuts a message at 40,000 characters. */
const MAX_LENGTH = 39_000;
const MAX_FINDINGS = 5;
const MAX_REMARKS = 8;
const EVIDENCE_LENGTH = 300;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** The best finding comes with its evidence. The remarks say what was not seen, such as a source that is down. */
function linesOfPanel(output: PanelOutput): string[] {
  const signals = new Map(output.signals.map((signal) => [signal.id, signal]));
  const findings = output.findings.slice(0, MAX_FINDINGS).map((finding, index) => {
    const [evidence] = index === 0 ? evidenceFor(finding, signals) : [];
    const query = evidence && queryOf(evidence.signal);
    return [
      `${index + 1}. ${finding.label} (${finding.severity})`,
      finding.description,
      evidence && clip(oneLine(evidence.excerpt), EVIDENCE_LENGTH),
      query && `query: ${query}`,
    ]
      .filter(Boolean)
      .join('\n');
  });
  return [output.summary, ...findings, remarksOn(output).slice(0, MAX_REMARKS).join('\n')].filter(Boolean);
}

function linesOf({ agent, run_id, status, output, error, waiting_for: waiting }: RunResult): string[] {
  if (waiting) {
    return waiting.map(({ approval_id: id, tool, arguments: args, in_doubt }) => {
      const call = `${tool} ${revealInvisible(JSON.stringify(args))}`;
      return in_doubt
        ? `${agent} was interrupted during ${call}\nIf that had its effect: muster decline ${id}\nIf not: muster approve ${id} --redo`
        : `${agent} waits for approval of ${call}\nmuster approve ${id}\nmuster decline ${id}`;
    });
  }
  if (error)
    return [
      `${agent} ${status === 'cancelled' ? 'was cancelled' : 'failed'}: ${error.message}`,
      `muster runs show ${run_id}`,
    ];
  return isPanelOutput(output) ? linesOfPanel(output) : [asText(output)];
}

/** Every mention and disguised link in Slack starts with `<`, so with that escaped a model's words stay words. */
function escape(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? '');
}

export function slackMessage(result: RunResult & { trigger?: { alert?: string } }, pageUrl: string): string {
  const alert = result.trigger?.alert;
  const lines = [...(alert ? [`Alert: ${clip(oneLine(alert), EVIDENCE_LENGTH)}`] : []), ...linesOf(result)];
  const address = `${pageUrl}/#/history/${encodeURIComponent(result.run_id)}`;
  const link = isPanelOutput(result.output) ? `\n\nReport: <${escape(address)}>` : '';
  const text = clip(escape(lines.join('\n\n')), MAX_LENGTH).replace(/&\w*…$/, '…') + link;
  return JSON.stringify({
    text,
    mrkdwn: false,
    parse: 'none',
    link_names: false,
    unfurl_links: false,
    unfurl_media: false,
  });
}
