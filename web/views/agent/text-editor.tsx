import type { JSX } from 'preact';
import { useId, useRef } from 'preact/hooks';
import type { Diagnostic } from '../../../src/core/diagnostic.ts';
import { StatusMark } from '../../parts/marks.tsx';
import { Message } from '../../parts/states.tsx';
import { hintOnThePage } from '../../state/advice.ts';

interface EditorProps {
  name: string;
  text: string;
  diagnostics: Diagnostic[];
  onChange: (text: string) => void;
}

/** A plain text area. An unseen copy of its text lies behind it, and carries the numbers and the marks. */
export function TextEditor({ name, text, diagnostics, onChange }: EditorProps): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const lines = text.split('\n');
  const own = diagnostics.filter(({ file }) => file === name);
  const marksOf = (index: number): string =>
    own.flatMap(({ line, severity }) => (line === index + 1 ? severity : [])).join(' ');

  function select(line: number): void {
    const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    field.current?.previousElementSibling?.children[line - 1]?.scrollIntoView({ block: 'center' });
  }

  return (
    <>
      <div class="editor">
        <div aria-hidden="true">
          {lines.map((line, index) => (
            <div class={marksOf(index)}>{line || ' '}</div>
          ))}
        </div>
        <textarea
          ref={field}
          aria-label={name}
          aria-describedby={listId}
          aria-invalid={own.some(({ severity }) => severity === 'error')}
          spellcheck={false}
          autocapitalize="off"
          value={text}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      </div>
      <ul id={listId} class="stack close checks diagnostics" aria-label="Diagnostics" aria-live="polite">
        {diagnostics.map(({ file, line, severity, message, hint = '' }) => (
          <li>
            <StatusMark status={severity === 'error' ? 'failed' : 'warning'} label={severity} />
            <p>
              {file === name && line ? (
                <button type="button" class="link" onClick={() => select(line)}>
                  Line {line}
                </button>
              ) : (
                <strong>{file}</strong>
              )}{' '}
              <Message text={`${message} ${hintOnThePage(hint)}`} />
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}
