import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../../src/core/text.ts';
import type { AgentTree } from '../../../src/server/api-types.ts';
import type { Correction as Corrected } from '../../../src/server/change-types.ts';
import { runPath } from '../../api/routes.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useWork } from '../../hooks/use-work.ts';
import { Button, Choice, Form } from '../../parts/controls.tsx';
import { Done, ProblemNote } from '../../parts/states.tsx';
import { Working } from '../../parts/work.tsx';
import type { RunProgress } from '../../state/run-progress.ts';

/** A handful of examples cannot be judged by holding each out. */
const ENOUGH_EXAMPLES = 20;

export interface Router {
  /** Absent for the run's own agent. */
  nested?: string;
  name: string;
  root: string;
  choices: string[];
  /** Where it sent the message. */
  went?: string;
}

/** The run's agent, and each router that its message was passed on to unchanged. */
export function routersIn({ steps }: RunProgress, tree: AgentTree | undefined): Router[] {
  const routers: Router[] = [];
  let step = steps.find(({ via }) => via === 'root');
  for (let node = tree; tree && step && node?.kind === 'agent' && node.children.length > 0;) {
    const { span, title: name, via } = step;
    const went = steps.find((other) => other.kind === 'route' && other.span === span)?.title;
    const choices = node.children.map((child) => child.name);
    routers.push({ name, nested: via === 'root' ? undefined : name, root: tree.name, choices, went });
    node = node.children.find((child) => child.name === went);
    step = steps.find((other) => other.via === 'route' && other.span === `${span}/${went}`);
  }
  return routers;
}

function describe({ status, agent, to, examples, before, after }: Corrected): string {
  if (status === 'unchanged') return `${agent} already sends this message to ${to}.`;
  const percent = (share: number): string => `${Number((100 * share).toFixed(1))}%`;
  const figures = ` Of those, each held out in turn, it routed ${percent(before)} rightly before, and ${percent(after)} now.`;
  return (
    `This message now goes to ${to}, and so may others like it. ` +
    `\`${examples.file}\` holds it, and has ${plural(examples.total, 'example')}.` +
    (examples.total >= ENOUGH_EXAMPLES ? figures : '')
  );
}

interface CorrectionProps {
  runId: string;
  router: Router;
  /** Sends the message again. */
  onRepeat?: () => Promise<void>;
}

export function Correction({
  runId,
  router: { name, nested, root, choices, went },
  onRepeat,
}: CorrectionProps): JSX.Element {
  const [to, setTo] = useState('');
  const worker = useWork<Corrected>();
  const { perform, isBusy, problem } = useAction();
  const result = worker.work?.result;
  return (
    <div class="card stack">
      <Form class="fields" onSubmit={() => worker.start(`${runPath(runId)}/correct`, { to, router: nested })}>
        <Choice
          label={`${name} should have sent it to`}
          required
          value={to}
          options={[
            ['', 'Choose a sub-agent'],
            ...choices.map(
              (choice) => [choice, choice === went ? `${choice} (it went here)` : choice] as const,
            ),
          ]}
          onChange={setTo}
        />
        <Button look="primary" isBusy={worker.isBusy}>
          Correct it
        </Button>
      </Form>
      <Working worker={worker} doing="Learning from it" agent={root} />
      {result && (
        <Done text={describe(result)}>
          {onRepeat && (
            <Button isBusy={isBusy} onClick={() => perform(onRepeat)}>
              Send it again
            </Button>
          )}
        </Done>
      )}
      <ProblemNote problem={problem} />
    </div>
  );
}
