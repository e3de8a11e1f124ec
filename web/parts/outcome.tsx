// What goes into a run, and what comes out.
import type { JSX } from 'preact';
import type { RunResult } from '../../src/core/events.ts';
import { isPanelOutput } from '../../src/core/findings.ts';
import type { Timeline } from '../../src/server/api-types.ts';
import { asText } from '../state/format.ts';
import { Findings } from './findings.tsx';
import { Markdown } from './markdown.tsx';
import { Badge } from './marks.tsx';
import { ProblemNote } from './states.tsx';

/** Such a text may scroll, for which the keyboard has to reach it. */
const LONG_TEXT = /^[^]{300}|^(.*\n){8}/;

export function RunInput({ text, files }: Timeline['input']): JSX.Element | null {
  if (!text && files.length === 0) return null;
  return (
    <div class="said" tabIndex={LONG_TEXT.test(text) ? 0 : undefined}>
      {text && <p class="verbatim">{text}</p>}
      {files.length > 0 && (
        <p class="row soft small">
          Attached
          {files.map((name) => (
            <Badge key={name}>{name}</Badge>
          ))}
        </p>
      )}
    </div>
  );
}

function Output({ output }: Pick<RunResult, 'output'>): JSX.Element | null {
  if (output === null || output === undefined) return null;
  if (isPanelOutput(output)) return <Findings output={output} />;
  return typeof output === 'string' ? <Markdown text={output} /> : <pre>{asText(output)}</pre>;
}

export function Outcome({ result }: { result: RunResult }): JSX.Element {
  return (
    <>
      {result.status === 'failed' && <ProblemNote problem={result.error} agent={result.agent} />}
      <Output output={result.output} />
    </>
  );
}
