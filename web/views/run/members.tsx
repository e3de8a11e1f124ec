import type { JSX } from 'preact';
import { plural } from '../../../src/core/text.ts';
import { StatusMark } from '../../parts/marks.tsx';
import { Section } from '../../parts/page.tsx';
import { facts, formatElapsed } from '../../state/format.ts';
import type { Member, Panel } from '../../state/run-progress.ts';
import { memberOutcome } from '../../state/steps.ts';

function MemberCard({ name, status, report }: Member): JSX.Element {
  return (
    <li class={`card member ${status}`}>
      <StatusMark status={status} />
      <div>
        <strong>{name}</strong>
        <p class="soft small">
          {report ? facts(memberOutcome(report), formatElapsed(report.duration_ms)) : status}
        </p>
        {report?.cause && report.dropped.length === 0 && <p class="small">{report.cause.message}</p>}
        {report?.dropped.map(({ label, reason }) => (
          <p class="small">
            Dropped “{label}”: {reason}.
          </p>
        ))}
      </div>
    </li>
  );
}

export function Members({ panel }: { panel: Panel }): JSX.Element {
  return (
    <Section title="Members" aside={`${plural(panel.signals, 'signal')} to read`}>
      <ul class="members">
        {panel.members.map((member) => (
          <MemberCard key={member.name} {...member} />
        ))}
      </ul>
    </Section>
  );
}
