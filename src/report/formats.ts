// The forms in which a run can be saved.
import { MusterError } from '../core/errors.ts';
import type { RunResult } from '../core/events.ts';
import { isPanelOutput, type PanelOutput } from '../core/findings.ts';
import { asText } from '../core/json.ts';
import { htmlReport, htmlSections } from './html.ts';
import { markdownReport, markdownSections } from './markdown.ts';
import { sarifReport } from './sarif.ts';

interface Format {
  mediaType: string;
  ofPanel: (title: string, output: PanelOutput) => string;
  /** For any other run, as texts by heading. */
  ofTexts?: (title: string, sections: [string, string][]) => string;
}

export type ReportFormat = 'html' | 'md' | 'sarif';

export const REPORT_FORMATS: Record<ReportFormat, Format> = {
  html: { mediaType: 'text/html', ofPanel: htmlReport, ofTexts: htmlSections },
  md: { mediaType: 'text/markdown', ofPanel: markdownReport, ofTexts: markdownSections },
  sarif: { mediaType: 'application/sarif+json', ofPanel: sarifReport },
};

export function reportOf(format: ReportFormat, input: string, result: RunResult | undefined): string {
  if (!result) {
    throw new MusterError('invalid_input', 'The run has no result yet, and so no report.', {
      hint: 'Wait for it to end, or resume it.',
    });
  }
  const { agent, output, error, warnings, delegated_to: delegates } = result;
  const { ofPanel, ofTexts } = REPORT_FORMATS[format];
  if (isPanelOutput(output)) return ofPanel(agent, output);
  if (!ofTexts)
    throw new MusterError('usage', 'SARIF holds findings, and this run has none.', {
      hint: 'Ask for HTML or Markdown.',
    });
  const sections = {
    Input: input,
    'Passed to': delegates.join(', '),
    Answer: asText(output ?? ''),
    Error: error?.message ?? '',
    Warnings: warnings.join('\n'),
  };
  return ofTexts(
    agent,
    Object.entries(sections).filter(([, text]) => text !== ''),
  );
}
