import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { isObject, tryParseJson, type JsonObject } from '../../../src/core/json.ts';
import { clip } from '../../../src/core/text.ts';
import type { Reviewed, ReviewRequest, ToolState } from '../../../src/server/change-types.ts';
import { toolPath } from '../../api/routes.ts';
import { useWork } from '../../hooks/use-work.ts';
import { Button, Field, Form } from '../../parts/controls.tsx';
import { Badge } from '../../parts/marks.tsx';
import { Section } from '../../parts/page.tsx';
import { Caution } from '../../parts/states.tsx';
import { Working } from '../../parts/work.tsx';
import { facts } from '../../state/format.ts';
import { BindingForm } from './binding-form.tsx';

const MAX_SHOWN = 4000;

interface StepProps {
  tool: ToolState;
  isBusy: boolean;
  onReview: (request: ReviewRequest) => void;
}

function parametersOf({ parameters: { properties } }: ToolState): [string, JsonObject][] {
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => [
    name,
    isObject(schema) ? schema : {},
  ]);
}

function Trial({ tool, isBusy, onReview }: StepProps): JSX.Element {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const parameters = parametersOf(tool);

  function run(): void {
    const args = parameters.flatMap(([name, { type = 'string' }]) => {
      const text = typed[name];
      return text
        ? [[name, [type].flat().includes('string') ? text : (tryParseJson(text) ?? text)] as const]
        : [];
    });
    onReview({ try: Object.fromEntries(args) });
  }

  return (
    <Form class="fields" onSubmit={run}>
      {parameters.map(([name, { description }]) => (
        <Field
          key={name}
          label={name}
          placeholder={typeof description === 'string' ? description : undefined}
          value={typed[name] ?? ''}
          onChange={(text) => setTyped((last) => ({ ...last, [name]: text }))}
        />
      ))}
      <Button isBusy={isBusy}>Try it, for real</Button>
    </Form>
  );
}

function Approval({ tool, isBusy, onReview }: StepProps): JSX.Element {
  const [onlyReads, setOnlyReads] = useState(tool.read_only);
  return (
    <div class="row spread">
      <label class="tick">
        <input
          type="checkbox"
          checked={onlyReads}
          onChange={(event) => setOnlyReads(event.currentTarget.checked)}
        />
        It only reads, so agents may call it without asking
      </label>
      <Button
        look="primary"
        isBusy={isBusy}
        onClick={() => onReview({ read_only: onlyReads, approve: true })}
      >
        Approve
      </Button>
    </div>
  );
}

export function ToolCard({ tool }: { tool: ToolState }): JSX.Element {
  const { name, description, ready, read_only: onlyReads, runs, unset, used_by: users } = tool;
  const worker = useWork<Reviewed>();
  const result = worker.work?.result?.result;
  const step: StepProps = {
    tool,
    isBusy: worker.isBusy,
    onReview: (request) => worker.start(`${toolPath(name)}/review`, request),
  };
  const binding = <BindingForm tool={tool} isBusy={step.isBusy} onBind={step.onReview} />;
  const status = (
    <Badge tone={ready ? 'good' : 'caution'}>
      {ready ? facts('ready', !onlyReads && 'asks first') : 'needs review'}
    </Badge>
  );
  return (
    <Section title={name} aside={<span role="status">{status}</span>} isCard>
      <div>
        <p>{description}</p>
        <p class="soft small">
          {facts(
            `Used by ${users.join(', ') || 'no agent'}`,
            `takes ${
              parametersOf(tool)
                .map(([key]) => key)
                .join(', ') || 'no arguments'
            }`,
          )}
        </p>
      </div>
      {runs ? (
        <>
          <pre>{runs}</pre>
          {unset.length > 0 && (
            <Caution text={`It needs ${unset.join(', ')} to be set where the server starts.`} />
          )}
          <details key={runs}>
            <summary class="opener small">Bind it another way</summary>
            {binding}
          </details>
          <Trial {...step} />
        </>
      ) : (
        binding
      )}
      <Working worker={worker} doing="Working" />
      {result && (
        <div class="stack close" role="status">
          <strong>{result.is_error ? 'It failed' : 'It answered'}</strong>
          <pre>{clip(result.text, MAX_SHOWN)}</pre>
        </div>
      )}
      {runs && !ready && <Approval key={runs} {...step} />}
    </Section>
  );
}
