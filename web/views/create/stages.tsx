import type { JSX } from 'preact';
import type { Generated } from '../../../src/server/api-types.ts';
import { StatusMark } from '../../parts/marks.tsx';
import { Message } from '../../parts/states.tsx';
import { Remarks } from '../../parts/work.tsx';
import { notesOf, stagesOf } from '../../state/generation.ts';
import type { Work } from '../../state/work.ts';

export function Stages({ work }: { work: Work<Generated> }): JSX.Element {
  const { result, problem } = work;
  if (result?.status === 'created' && result.reused) {
    return <p class="soft">The same request made this agent earlier, so nothing was written.</p>;
  }
  return (
    <div class="stack">
      <ol class="stages" aria-label="Stages" aria-live="polite">
        {stagesOf(work).map(({ name, status, detail }) => (
          <li key={name} class={status}>
            <span class="row">
              <StatusMark status={status} />
              <strong>{name}</strong>
            </span>
            <span class="soft small">{detail}</span>
          </li>
        ))}
      </ol>
      {notesOf(work).map((note) => (
        <p class="soft small">
          <Message text={note} />
        </p>
      ))}
      <Remarks work={work} />
      {problem?.code === 'cancelled' && <p role="status">Stopped. Nothing was written.</p>}
    </div>
  );
}
