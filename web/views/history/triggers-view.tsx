import type { JSX } from 'preact';
import { plural } from '../../../src/core/text.ts';
import type { Delivery, TriggerState } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { useServer } from '../../hooks/use-server.ts';
import { Button } from '../../parts/controls.tsx';
import { Badge } from '../../parts/marks.tsx';
import { Page, Section } from '../../parts/page.tsx';
import { Caution, Empty, Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf, queryAddress } from '../../state/address.ts';
import { facts } from '../../state/format.ts';

const MAX_SHOWN = 50;
const KINDS: Record<TriggerState['kind'], string> = {
  imap: 'Mail',
  webhook: 'A webhook',
  schedule: 'A schedule',
};

function TriggerRow({ name, agent, kind, problems }: TriggerState): JSX.Element {
  return (
    <li class="stack close padded">
      <div class="row spread">
        <p>
          <strong>{name}</strong> <span class="soft">{KINDS[kind]} starts</span>{' '}
          <a href={queryAddress('history', { agent })}>{agent}</a>
        </p>
        <Badge tone={problems.length > 0 ? 'bad' : 'good'}>
          {problems.length > 0 ? 'failing' : 'working'}
        </Badge>
      </div>
      {problems.map((problem) => (
        <Caution text={problem} />
      ))}
    </li>
  );
}

function DeliveryRow({
  delivery_id,
  run_id,
  trigger,
  target,
  status,
  attempts,
  error,
}: Delivery): JSX.Element {
  const { perform, isBusy, problem } = useAction();
  return (
    <li class="stack close padded">
      <div class="entry">
        <div>
          <p>
            <a href={addressOf('history', run_id)}>A result of {trigger}</a>{' '}
            <span class="soft small">
              {facts(
                `to ${target}`,
                plural(attempts, 'attempt'),
                status === 'failed' ? 'given up' : 'to be tried again',
              )}
            </span>
          </p>
          {error && <p class="small">{error}</p>}
        </div>
        <Button isBusy={isBusy} onClick={() => perform(() => api.redeliver(delivery_id))}>
          Send again
        </Button>
      </div>
      <ProblemNote problem={problem} />
    </li>
  );
}

function Triggers(): JSX.Element {
  const load = useLiveLoad(() => Promise.all([api.triggers(), api.deliveries()]));
  return (
    <Loaded load={load}>
      {([triggers, deliveries]) => (
        <>
          <ul class="card rows" aria-label="Triggers">
            {triggers.map((trigger) => (
              <TriggerRow key={trigger.name} {...trigger} />
            ))}
          </ul>
          <Section
            title="Not delivered"
            aside={deliveries.length > MAX_SHOWN && `The oldest ${MAX_SHOWN} of ${deliveries.length}`}
          >
            {deliveries.length === 0 ? (
              <Empty title="Every result has arrived">
                One that does not is listed here, with the reason.
              </Empty>
            ) : (
              <ul class="card rows">
                {deliveries.slice(0, MAX_SHOWN).map((delivery) => (
                  <DeliveryRow key={delivery.delivery_id} {...delivery} />
                ))}
              </ul>
            )}
          </Section>
        </>
      )}
    </Loaded>
  );
}

export function TriggersView(): JSX.Element {
  return (
    <Page
      title="Triggers"
      lead="What starts runs by itself, and the results that have not arrived."
      parent={{ label: 'History', address: addressOf('history') }}
      isNarrow
    >
      {useServer().has_triggers ? (
        <Triggers />
      ) : (
        <Empty title="This server has no triggers">It was started without a trigger file.</Empty>
      )}
    </Page>
  );
}
