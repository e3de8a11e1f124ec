import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentSummary, UpdateRequest, UpdateResponse } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { Code } from '../../parts/code.tsx';
import { Button } from '../../parts/controls.tsx';
import { Badge, type Tone } from '../../parts/marks.tsx';
import { Section } from '../../parts/page.tsx';
import { Empty, Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { diffLines } from '../../state/code-lines.ts';
import { facts } from '../../state/format.ts';

type Report = UpdateResponse['agents'][number];

const STATUSES: Record<Report['status'], [Tone, string]> = {
  current: ['plain', 'up to date'],
  available: ['good', 'update available'],
  updated: ['good', 'updated'],
  conflict: ['caution', 'clashes with your edits'],
  unchecked: ['caution', 'not checked'],
  failed: ['bad', 'failed'],
};

function Update({ found, version }: { found: Report; version?: string }): JSX.Element {
  const [outcome, setOutcome] = useState<Report>();
  const { perform, isBusy, problem } = useAction();
  const heading = useFocus<HTMLParagraphElement>(outcome !== undefined);
  const { name, from, to, hash, latest, diff, conflicts, error } = outcome ?? found;
  const wasUpdatedElsewhere = version === to && from !== to;
  const status = outcome?.status ?? (wasUpdatedElsewhere ? 'updated' : found.status);
  const [tone, words] = STATUSES[status];

  async function apply(side: UpdateRequest['on_conflict']): Promise<void> {
    setOutcome((await api.update({ name, to, hash, on_conflict: side })).agents[0]);
  }
  const button = (text: string, side?: UpdateRequest['on_conflict']): JSX.Element => (
    <Button
      look={side ? 'plain' : 'primary'}
      label={`${text}: ${name}`}
      isBusy={isBusy}
      onClick={() => perform(() => apply(side))}
    >
      {text}
    </Button>
  );

  return (
    <li class="stack close padded">
      <div class="row spread">
        <p ref={heading} tabIndex={-1} class="row">
          <strong>{name}</strong>
          <span class="soft small">
            {facts(to && to !== from ? `${from} → ${to}` : from, latest && `${latest} is outside its range`)}
          </span>
          <Badge tone={tone}>{words}</Badge>
        </p>
        <div class="row">
          {status === 'available' && button('Update')}
          {status === 'conflict' && [button('Keep my edits', 'mine'), button('Take theirs', 'theirs')]}
        </div>
      </div>
      {status === 'conflict' &&
        conflicts?.map(({ file, detail }) => (
          <>
            <p class="small">
              Clash in <code>{file}</code>
            </p>
            <pre>{detail}</pre>
          </>
        ))}
      {status === 'conflict' && (
        <p class="soft small">You choose only for these places. All else of both is kept.</p>
      )}
      <ProblemNote problem={problem ?? (status === 'conflict' ? undefined : error)} />
      {status === 'updated' && error && <a href={addressOf('agents', name)}>Mend it, or roll it back</a>}
      {diff && <Code lines={diffLines(diff)} label={`Changes to ${name}`} />}
    </li>
  );
}

/** Shows what would change. Nothing does until a button is pressed. */
export function Updates({ agents: present }: { agents: AgentSummary[] }): JSX.Element {
  const check = useLoad(() => api.update({ dry_run: true }));
  return (
    <Section title="Updates">
      <div aria-live="polite">
        <Loaded load={check}>
          {({ agents }) =>
            agents.length === 0 ? (
              <Empty title="Nothing to update">No agent has been installed yet.</Empty>
            ) : (
              <ul class="card rows">
                {agents.map((found) => (
                  <Update
                    key={found.name}
                    found={found}
                    version={present.find(({ name }) => name === found.name)?.version}
                  />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
    </Section>
  );
}
