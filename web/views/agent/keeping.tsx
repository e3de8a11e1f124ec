import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { Button, Field, Form } from '../../parts/controls.tsx';
import { Section } from '../../parts/page.tsx';
import { Done, ProblemNote } from '../../parts/states.tsx';
import { addressOf, queryAddress } from '../../state/address.ts';

function Rename({ name }: { name: string }): JSX.Element {
  const [to, setTo] = useState(name);
  const { perform, isBusy, problem } = useAction();
  async function rename(): Promise<void> {
    location.hash = addressOf('agents', (await api.rename(name, { to: to.trim() })).name);
  }
  return (
    <>
      <Form class="fields" onSubmit={() => perform(rename)}>
        <Field label="Name" required value={to} onChange={setTo} />
        <Button isBusy={isBusy}>Rename</Button>
      </Form>
      <ProblemNote problem={problem} />
    </>
  );
}

/** What can be done to an agent as a whole. Each can be undone. */
export function Keeping({
  agent: { name, source, installed, format },
}: {
  agent: AgentDetail;
}): JSX.Element | null {
  const { perform, isBusy, problem } = useAction();
  const [done, setDone] = useState<string>();
  const isUsed = problem?.code === 'already_exists';
  if (source === 'bundled' && !installed) return null;

  async function remove(force: boolean): Promise<void> {
    location.hash = queryAddress('agents', { removed: (await api.remove(name, { force })).id });
  }
  async function rollBack(): Promise<void> {
    setDone(
      `It is back at ${(await api.rollBack(name)).to ?? 'its earlier files'}. Roll back again to undo that.`,
    );
  }

  return (
    <Section title="Manage" isCard>
      {source === 'project' && format === 'muster' && <Rename name={name} />}
      <div class="row">
        {source === 'project' ? (
          <a class="button" href={addressOf('create', name)}>
            Replace
          </a>
        ) : (
          <Button isBusy={isBusy} onClick={() => perform(rollBack)}>
            Roll back
          </Button>
        )}
        {source !== 'bundled' && (
          <Button isBusy={isBusy} onClick={() => perform(() => remove(false))}>
            Delete
          </Button>
        )}
      </div>
      <ProblemNote problem={isUsed ? { message: problem.message } : problem}>
        {isUsed && <Button onClick={() => perform(() => remove(true))}>Delete it anyway</Button>}
      </ProblemNote>
      {done && !problem && <Done text={done} />}
    </Section>
  );
}
