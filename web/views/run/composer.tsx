import type { JSX, RefObject } from 'preact';
import { useState } from 'preact/hooks';
import { clip, oneLine } from '../../../src/core/text.ts';
import { isQuestion } from '../../../src/runners/follow-up.ts';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import { droppedIn, type Picked } from '../../api/uploads.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useTyped } from '../../hooks/use-typed.ts';
import { Button, Form, submitOnEnter } from '../../parts/controls.tsx';
import { ProblemNote } from '../../parts/states.tsx';
import { FileButton, PickedFiles } from './file-picker.tsx';
import { InputsForm, type Given } from './inputs-form.tsx';

const MAX_EXAMPLES = 3;
const EXAMPLE_LENGTH = 60;

export interface Message {
  text: string;
  files: Picked[];
  given: Given;
}

interface ComposerProps {
  field: RefObject<HTMLTextAreaElement>;
  agent: AgentDetail;
  draft?: string;
  isFirst: boolean;
  /** A short question now goes to a panel's report, and not to the panel. */
  hasReport: boolean;
  onSend: (message: Message) => Promise<void>;
  /** Given while a run is under way. */
  onStop?: () => Promise<unknown>;
}

export function Composer({
  field,
  agent,
  draft = '',
  isFirst,
  hasReport,
  onSend,
  onStop,
}: ComposerProps): JSX.Element {
  const [text, setText] = useTyped(`message ${agent.name} ${draft}`, draft);
  const [files, setFiles] = useState<Picked[]>([]);
  const [given, setGiven] = useState<Given>({});
  const [isOver, setOver] = useState(false);
  const { perform, isBusy, problem } = useAction();
  const isPanel = agent.kind === 'panel';
  const { inputs = {} } = agent;
  const isAsking = hasReport && files.length === 0 && (text === '' || isQuestion(text));
  const examples = new Map(
    agent.examples.map((example) => [clip(oneLine(example), EXAMPLE_LENGTH), example]),
  );

  function add(more: Picked[]): void {
    setFiles((last) => [...new Map([...last, ...more].map((picked) => [picked.name, picked])).values()]);
  }

  function hover(event: DragEvent): void {
    setOver(event.dataTransfer?.types.includes('Files') ?? false);
  }

  function drop({ dataTransfer }: DragEvent): void {
    setOver(false);
    if (dataTransfer) perform(async () => add(await droppedIn(dataTransfer)));
  }

  async function send(): Promise<void> {
    await onSend({ text, files, given });
    // What was typed while it was on its way stays.
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    setFiles((now) => now.filter((picked) => !files.includes(picked)));
  }

  function choose(example: string): void {
    setText(example);
    field.current?.focus();
  }

  return (
    <div class="dock stack close">
      <ProblemNote problem={problem} agent={agent.name} />
      <Form
        class={isOver ? 'composer over' : 'composer'}
        onSubmit={() => onStop ?? perform(send)}
        onDragOver={hover}
        onDragLeave={() => setOver(false)}
        onDrop={drop}
      >
        {isPanel && isFirst && (
          <p class="drop-target">
            <strong>Drop files or a folder here</strong>
            <span class="soft small">
              Each member reads them, and a finding counts only with its evidence.
            </span>
          </p>
        )}
        <InputsForm inputs={inputs} given={given} isFirst={isFirst} onChange={setGiven} />
        <PickedFiles files={files} onChange={setFiles} />
        <textarea
          ref={field}
          aria-label="Message"
          placeholder={
            hasReport
              ? 'Ask about this report, or add files to run the panel again'
              : isPanel
                ? 'Drop files, paste text, or add a note'
                : `Message ${agent.name}`
          }
          required={files.length === 0 && !onStop && (isAsking || Object.keys(inputs).length === 0)}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
        <div class="row spread">
          <div class="row">
            <FileButton onPick={add} />
            <FileButton onPick={add} takesFolder />
          </div>
          <Button
            look={onStop ? 'plain' : 'primary'}
            isBusy={isBusy}
            onClick={onStop && (() => perform(onStop))}
          >
            {onStop ? 'Stop' : isAsking ? 'Ask' : isPanel ? 'Run the panel' : 'Send'}
          </Button>
        </div>
      </Form>
      {isFirst && !draft && examples.size > 0 && (
        <div class="row examples" role="group" aria-label="Examples">
          <span class="soft small">From its tests</span>
          {[...examples].slice(0, MAX_EXAMPLES).map(([label, example]) => (
            <Button onClick={() => choose(example)}>{label}</Button>
          ))}
        </div>
      )}
    </div>
  );
}
