import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { Timeline } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { Outcome, RunInput } from '../../parts/outcome.tsx';
import { Page, Section } from '../../parts/page.tsx';
import { Caution, Loaded } from '../../parts/states.tsx';
import { StepList, type Period } from '../../parts/step-list.tsx';
import { addressOf } from '../../state/address.ts';
import { facts, formatMoment } from '../../state/format.ts';
import { foldStep, stopAll, type Step } from '../../state/steps.ts';
import { timeAndTokensOf, StatusBadge } from './run-facts.tsx';

const REFRESH_MS = 2000;

function stepsOf({ events, status }: Timeline): Step[] {
  const steps = events.reduce<Step[]>((sofar, { event, at }) => foldStep(sofar, event, at), []);
  return status === 'running' ? steps : stopAll(steps);
}

function RunRecord({ timeline }: { timeline: Timeline }): JSX.Element {
  const { run_id, status, input, events, result } = timeline;
  const steps = useMemo(() => stepsOf(timeline), [timeline]);
  const period: Period = [events[0]?.at ?? 0, events.at(-1)?.at ?? 0];
  return (
    <>
      {status === 'interrupted' && (
        <Caution text={`This run was interrupted. \`muster runs resume ${run_id}\` goes on with it.`} />
      )}
      <Section title="Input">
        <RunInput {...input} />
      </Section>
      <Section title="Timeline" aside={timeAndTokensOf(timeline)}>
        {steps.length > 0 ? (
          <StepList steps={steps} period={period} />
        ) : (
          <p class="soft">No step has begun.</p>
        )}
      </Section>
      {result && result.status !== 'cancelled' && (
        <Section title="Result">
          <Outcome result={result} />
        </Section>
      )}
    </>
  );
}

export function TimelineView({ id }: { id: string }): JSX.Element {
  const load = useLoad(() => api.timeline(id));
  const run = load.value;
  useEffect(() => {
    const timer = run?.status === 'running' ? setTimeout(load.reload, REFRESH_MS) : undefined;
    return () => clearTimeout(timer);
  }, [run]);

  const lead = run && (
    <span class="row">
      <StatusBadge status={run.status} />
      {facts(formatMoment(run.started_at), id)}
    </span>
  );
  const open = run && (
    <a class="button" href={addressOf('run', run.agent, id)}>
      Open in Run
    </a>
  );
  return (
    <Page
      title={run?.agent ?? 'Run'}
      lead={lead}
      parent={{ label: 'History', address: addressOf('history') }}
      actions={open}
    >
      <Loaded load={load}>{(timeline) => <RunRecord timeline={timeline} />}</Loaded>
    </Page>
  );
}
