import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useServer } from '../../hooks/use-server.ts';
import { Button, Form, submitOnEnter } from '../../parts/controls.tsx';
import { Page } from '../../parts/page.tsx';
import { Empty, ProblemNote } from '../../parts/states.tsx';
import { isUnderWay } from '../../state/generation.ts';
import { CreatedAgent } from './created-agent.tsx';
import { Questions } from './questions.tsx';
import { Stages } from './stages.tsx';
import type { Generator } from './use-generation.ts';

const TITLE = 'Create an agent';
const STARTERS = {
  'Route messages':
    "Create a 'Front-Desk' agent. When a message arrives, read it. If it contains 'interview', delegate to Recruiting. If it contains 'delivery', delegate to the Post Room. Otherwise delegate to Reception.",
  'Summarise text':
    "Create a 'Meeting-Summariser' agent. It reads meeting notes and summarises the decisions in three bullet points.",
  'Ask a panel':
    "Create a 'Proposal-Review' agent. Ask a panel of a lawyer, an accountant and an engineer. Merge their findings.",
};

function Starters({ onChoose }: { onChoose: (request: string) => void }): JSX.Element {
  return (
    <ul class="cards" aria-label="Requests to start from">
      {Object.entries(STARTERS).map(([name, request]) => (
        <li key={name}>
          <button type="button" class="starter" onClick={() => onChoose(request)}>
            <strong>{name}</strong>
            <span class="soft small">{request}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Workbench({ generator: { generation, start, stop } }: { generator: Generator }): JSX.Element {
  const [request, setRequest] = useState(generation?.request ?? '');
  const field = useRef<HTMLTextAreaElement>(null);
  // What was there when the view opened does not take the focus from its heading.
  const resultAtOpening = useRef(generation?.result).current;
  const isBusy = isUnderWay(generation);
  const { result, problem } = generation ?? {};

  function choose(text: string): void {
    setRequest(text);
    field.current?.focus();
  }

  function goOn(more: string[]): void {
    if (generation) start(generation.request, [...generation.answers, ...more]);
    field.current?.focus();
  }

  return (
    <>
      <Form class="composer inline" onSubmit={() => isBusy || start(request, [])}>
        <textarea
          ref={field}
          aria-label="Request"
          placeholder="Say what it gets, what it decides, and what it does then."
          required
          value={request}
          onInput={(event) => setRequest(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
        <Button look={isBusy ? 'plain' : 'primary'} onClick={isBusy ? stop : undefined}>
          {isBusy ? 'Stop' : 'Create'}
        </Button>
      </Form>
      {generation ? <Stages generation={generation} /> : <Starters onChoose={choose} />}
      {problem?.code !== 'cancelled' && <ProblemNote problem={problem} onRetry={() => goOn([])} />}
      {result?.status === 'needs_clarification' && (
        <Questions questions={result.questions} isNew={result !== resultAtOpening} onAnswer={goOn} />
      )}
      {result?.status === 'created' && <CreatedAgent created={result} isNew={result !== resultAtOpening} />}
    </>
  );
}

export function CreateView({ generator }: { generator: Generator }): JSX.Element {
  return (
    <Page title={TITLE} lead="Describe it in plain words. Plastes writes the YAML, checks it, and tries it.">
      {useServer().can_manage ? (
        <Workbench generator={generator} />
      ) : (
        <Empty title="This server serves a fixed set of agents">
          To create one, start <code>muster serve</code> with no agent named.
        </Empty>
      )}
    </Page>
  );
}
