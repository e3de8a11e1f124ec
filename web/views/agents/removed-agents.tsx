import type { JSX } from 'preact';
import type { Removed } from '../../../src/server/change-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { Button } from '../../parts/controls.tsx';
import { Section } from '../../parts/page.tsx';
import { Done, ProblemNote } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { formatMoment } from '../../state/format.ts';

const MAX_SHOWN = 20;

function Restore({ removed: { id, name }, text }: { removed: Removed; text: string }): JSX.Element {
  const { perform, isBusy, problem } = useAction();
  async function restore(replace: boolean): Promise<void> {
    await api.restore(id, { replace });
    location.hash = addressOf('agents', name);
  }
  return (
    <>
      <Button label={`${text}: ${name}`} isBusy={isBusy} onClick={() => perform(() => restore(false))}>
        {text}
      </Button>
      <ProblemNote problem={problem}>
        {problem?.code === 'already_exists' && (
          <Button onClick={() => perform(() => restore(true))}>Swap the two</Button>
        )}
      </ProblemNote>
    </>
  );
}

export function JustRemoved({ id }: { id: string }): JSX.Element | null {
  const removed = useLiveLoad(api.removed).value?.find((one) => one.id === id);
  if (!removed) return null;
  return (
    <Done text={`Deleted ${removed.name}.`}>
      <Restore removed={removed} text="Undo" />
    </Done>
  );
}

export function RemovedAgents(): JSX.Element | null {
  const all = useLiveLoad(api.removed).value ?? [];
  if (all.length === 0) return null;
  return (
    <Section title="Deleted">
      <ul class="card rows">
        {all.slice(0, MAX_SHOWN).map((removed) => (
          <li key={removed.id} class="row spread padded">
            <p>
              <strong>{removed.name}</strong>{' '}
              <span class="soft small">{formatMoment(removed.removed_at)}</span>
            </p>
            <Restore removed={removed} text="Restore" />
          </li>
        ))}
      </ul>
    </Section>
  );
}
