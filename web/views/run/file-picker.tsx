import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { plural } from '../../../src/core/text.ts';
import { pickedFrom, topOf, type Picked } from '../../api/uploads.ts';
import { Button } from '../../parts/controls.tsx';

interface FileButtonProps {
  takesFolder?: boolean;
  onPick: (files: Picked[]) => void;
}

export function FileButton({ takesFolder, onPick }: FileButtonProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: JSX.TargetedEvent<HTMLInputElement>): void {
    onPick(pickedFrom(currentTarget.files));
    // Otherwise the same file could not be chosen twice.
    currentTarget.value = '';
  }
  return (
    <>
      <input ref={input} type="file" hidden multiple onChange={take} {...{ webkitdirectory: takesFolder }} />
      <Button look="quiet" onClick={() => input.current?.click()}>
        {takesFolder ? 'Add a folder' : 'Add files'}
      </Button>
    </>
  );
}

interface PickedFilesProps {
  files: Picked[];
  onChange: (files: Picked[]) => void;
}

/** A folder is one entry, however many files it has. */
export function PickedFiles({ files, onChange }: PickedFilesProps): JSX.Element | null {
  if (files.length === 0) return null;
  return (
    <ul class="row picked" aria-label="Files to send">
      {[...new Set(files.map(topOf))].map((top) => {
        const others = files.filter((picked) => topOf(picked) !== top);
        const isFolder = !files.some(({ name }) => name === top);
        return (
          <li key={top} class="badge">
            {isFolder ? `${top}/ · ${plural(files.length - others.length, 'file')}` : top}
            <button type="button" aria-label={`Remove ${top}`} onClick={() => onChange(others)}>
              ×
            </button>
          </li>
        );
      })}
    </ul>
  );
}
