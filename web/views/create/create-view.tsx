import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { useServer } from '../../hooks/use-server.ts';
import { useTyped } from '../../hooks/use-typed.ts';
import { Button, Form, submitOnEnter } from '../../parts/controls.tsx';
import { Page } from '../../parts/page.tsx';
import { Questions } from '../../parts/questions.tsx';
import { Empty, ProblemNote } from '../../parts/states.tsx';
import type { Exchange } from '../../state/exchanges.ts';
import { CreatedAgent } from './created-agent.tsx';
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

interface CreateProps {
  generator: Generator;
  /** The agent whose place the new one is meant to take. */
  replaces?: string;
}

function Workbench({
  generator: { asked, work, isBusy, start, stop, clear },
  replaces,
}: CreateProps): JSX.Element {
  const [request, setRequest] = useTyped('request', asked.request);
  const field = useRef<HTMLTextAreaElement>(null);
  // What was there when the view opened does not take the focus from its heading.
  const resultAtOpening = useRef(work?.result).current;
  const { result, problem } = work ?? {};

  function choose(text: string): void {
    setRequest(text);
    field.current?.focus();
  }

  function goOn(exchanges: Exchange[]): void {
    start({ request, exchanges, replaces });
    field.current?.focus();
  }

  return (
    <>
      <Form class="composer inline" onSubmit={() => isBusy || goOn([])}>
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
      {work ? <Stages work={work} /> : <Starters onChoose={choose} />}
      {problem?.code !== 'cancelled' && (
        <ProblemNote
          problem={problem}
          onRetry={() => goOn(request === asked.request ? asked.exchanges : [])}
        />
      )}
      {result?.status === 'needs_clarification' && (
        <Questions
          questions={result.questions}
          earlier={asked.exchanges}
          takesFocus={result !== resultAtOpening}
          onAnswer={goOn}
        />
      )}
      {result?.status === 'created' && (
        <CreatedAgent
          created={result}
          isNew={result !== resultAtOpening}
          replaces={asked.replaces}
          onMoved={clear}
        />
      )}
    </>
  );
}

export function CreateView(props: CreateProps): JSX.Element {
  const lead = props.replaces
    ? 'Describe the agent that is to take its place. Nothing is replaced until you have seen it.'
    : 'Describe it in plain words. Plastes writes the YAML, checks it, and tries it.';
  return (
    <Page title={props.replaces ? `Replace ${props.replaces}` : TITLE} lead={lead}>
      {useServer().can_manage ? (
        <Workbench {...props} />
      ) : (
        <Empty title="This server serves a fixed set of agents">
          Whoever runs it has named them, so none can be created here.
        </Empty>
      )}
    </Page>
  );
}
