import type { JSX, RefObject } from 'preact';
import { useState } from 'preact/hooks';
import { clip, oneLine } from '../../../src/core/text.ts';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import { droppedIn, type Picked } from '../../api/uploads.ts';
import { useAction } from '../../hooks/use-action.ts';
import { Button, Form, submitOnEnter } from '../../parts/controls.tsx';
import { ProblemNote } from '../../parts/states.tsx';
import { FileButton, PickedFiles } from './file-picker.tsx';

const MAX_EXAMPLES = 3;
const EXAMPLE_LENGTH = 60;

interface ComposerProps {
  field: RefObject<HTMLTextAreaElement>;
  agent: AgentDetail;
  draft?: string;
  isFirst: boolean;
  onSend: (text: string, files: Picked[]) => Promise<void>;
  /** Given while a run is under way. */
  onStop?: () => Promise<unknown>;
}

export function Composer({ field, agent, draft = '', isFirst, onSend, onStop }: ComposerProps): JSX.Element {
  const [text, setText] = useState(draft);
  const [files, setFiles] = useState<Picked[]>([]);
  const [isOver, setOver] = useState(false);
  const { perform, isBusy, problem } = useAction();
  const isPanel = agent.kind === 'panel';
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
    await onSend(text, files);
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
      <ProblemNote problem={problem} />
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
        <PickedFiles files={files} onChange={setFiles} />
        <textarea
          ref={field}
          aria-label="Message"
          placeholder={isPanel ? 'Drop files, paste text, or add a note' : `Message ${agent.name}`}
          required={files.length === 0 && !onStop}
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
            {onStop ? 'Stop' : isPanel ? 'Run the panel' : 'Send'}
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
