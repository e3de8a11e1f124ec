import type { JSX } from 'preact';
import { StatusMark } from '../../parts/marks.tsx';
import { Caution, Message } from '../../parts/states.tsx';
import { stagesOf, type Generation } from '../../state/generation.ts';

export function Stages({ generation }: { generation: Generation }): JSX.Element {
  const { result, download, notes, warnings } = generation;
  if (result?.status === 'created' && result.reused) {
    return <p class="soft">The same request made this agent earlier, so nothing was written.</p>;
  }
  return (
    <div class="stack">
      <ol class="stages" aria-label="Stages" aria-live="polite">
        {stagesOf(generation).map(({ name, status, detail }) => (
          <li key={name} class={status}>
            <span class="row">
              <StatusMark status={status} />
              <strong>{name}</strong>
            </span>
            <span class="soft small">{detail}</span>
          </li>
        ))}
      </ol>
      {download && (
        <label class="row soft small">
          <progress max={100} value={download.percent} />
          {download.label}
        </label>
      )}
      {notes.map((note) => (
        <p class="soft small">
          <Message text={note} />
        </p>
      ))}
      {warnings.map((warning) => (
        <Caution text={warning} />
      ))}
    </div>
  );
}
