import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentDetail } from '../../src/server/api-types.ts';
import { yamlLines, type Piece } from '../state/code-lines.ts';

const MAX_HANG = 16;

/** A line that wraps goes on a little to the right of where it began. */
function hangOf([first]: Piece[]): number {
  return Math.min(MAX_HANG, (first?.text.search(/[^ +-]|$/) ?? 0) + 2);
}

/** It takes the focus, so that the keyboard can scroll it. */
export function Code({ lines, label }: { lines: Piece[][]; label: string }): JSX.Element {
  return (
    <pre class="code" tabIndex={0} role="group" aria-label={label}>
      {lines.map((pieces) => (
        <span class="code-line" style={{ '--hang': `${hangOf(pieces)}ch` }}>
          {pieces.map(({ text, tone }) => (tone ? <span class={tone}>{text}</span> : text))}
          {'\n'}
        </span>
      ))}
    </pre>
  );
}

export function AgentFiles({ files }: Pick<AgentDetail, 'files'>): JSX.Element | null {
  const [chosen, setChosen] = useState<string>();
  const shown = files.find(({ name }) => name === chosen) ?? files[0];
  if (!shown) return null;
  return (
    <section class="card files" aria-label="Files">
      <div class="tabs">
        {files.map(({ name }) => (
          <button key={name} type="button" aria-pressed={name === shown.name} onClick={() => setChosen(name)}>
            {name}
          </button>
        ))}
      </div>
      <Code key={shown.name} lines={yamlLines(shown.text)} label={shown.name} />
    </section>
  );
}
