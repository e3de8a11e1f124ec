import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Diagnostic } from '../../../src/core/diagnostic.ts';
import { mergeText } from '../../../src/resolver/installs/merge-text.ts';
import type { Source } from '../../../src/server/change-types.ts';
import { api } from '../../api/routes.ts';
import { pause } from '../../api/streams.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useLiveLoad, useLoad } from '../../hooks/use-load.ts';
import { Button } from '../../parts/controls.tsx';
import { Page } from '../../parts/page.tsx';
import { Caution, Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { TextEditor } from './text-editor.tsx';
import { useDraft } from './use-draft.ts';

const TYPING_PAUSE_MS = 400;

interface FileProps {
  agent: string;
  onDisk: Source;
  /** Of the agent as it is on disk. */
  diagnostics: Diagnostic[];
}

function FileEditor({ agent, onDisk, diagnostics }: FileProps): JSX.Element {
  const [draft, setDraft] = useDraft(agent, onDisk.name);
  /** What was saved, until the disk is seen to have moved on from the version `over`. */
  const [saved, setSaved] = useState<{ source: Source; over: string }>();
  const [passedOver, setPassedOver] = useState<string[]>([]);
  const [refused, setRefused] = useState<string>();
  const { perform, isBusy, problem } = useAction();
  const current = saved?.over === onDisk.version ? saved.source : onDisk;
  const { base, text } = draft ?? { base: current, text: current.text };
  const isOvertaken = base.version !== current.version;
  const checked = useLoad(
    async (signal) => {
      if (!draft) return undefined;
      await pause(TYPING_PAUSE_MS);
      return api.check(agent, { ...base, text }, signal);
    },
    [text],
  );

  async function save(): Promise<void> {
    const { version } = await api.save(agent, { ...base, text });
    if (!version) return setRefused(text);
    setSaved({ source: { ...base, text, version }, over: onDisk.version });
    setPassedOver([]);
    setDraft();
  }

  function merge(): void {
    const merged = mergeText({ base: base.text, mine: text, theirs: current.text }, 'mine');
    setPassedOver(merged.conflicts.flatMap(({ theirs }) => theirs));
    setDraft({ base: current, text: merged.text });
  }

  return (
    <>
      <TextEditor
        name={onDisk.name}
        text={text}
        diagnostics={draft ? (checked.value?.diagnostics ?? []) : diagnostics}
        onChange={(typed) => setDraft({ base, text: typed })}
      />
      {isOvertaken && (
        <Caution text="This file has changed on disk since you began, so your text is not saved over it.">
          <Button onClick={merge}>Merge that change into mine</Button>
        </Caution>
      )}
      {passedOver.length > 0 && (
        <div class="stack close">
          <Caution text="You both changed the same lines. Yours were kept, and saving replaces these:" />
          <pre>{passedOver.join('\n')}</pre>
        </div>
      )}
      {draft && refused === text && (
        <ProblemNote problem={{ message: 'It has an error, so it was not saved.' }} />
      )}
      {draft && problem?.code !== 'merge_conflict' && <ProblemNote problem={problem} />}
      <div class="row">
        <Button look="primary" isBusy={isBusy} onClick={() => draft && perform(save)}>
          Save
        </Button>
        {draft && <Button onClick={() => setDraft()}>Discard my changes</Button>}
        <span class="soft small" role="status">
          {draft ? 'Not saved' : saved && 'Saved'}
        </span>
      </div>
    </>
  );
}

export function EditorView({ name }: { name: string }): JSX.Element {
  const load = useLiveLoad(() => api.sources(name));
  const [chosen, setChosen] = useState<string>();
  return (
    <Page
      title={`Files of ${name}`}
      lead="Each is checked as you type, with all that it refers to."
      parent={{ label: name, address: addressOf('agents', name) }}
    >
      <Loaded load={load}>
        {({ files, diagnostics }) => {
          const wanted = chosen ?? diagnostics.find(({ severity }) => severity === 'error')?.file;
          const shown = files.find((file) => file.name === wanted) ?? files[0];
          if (shown && !chosen) setChosen(shown.name);
          return (
            <section class="card stack" aria-label="Editor">
              <div class="tabs flush">
                {files.map((file) => (
                  <button
                    key={file.name}
                    type="button"
                    aria-pressed={file === shown}
                    onClick={() => setChosen(file.name)}
                  >
                    {file.name}
                  </button>
                ))}
              </div>
              {shown && <FileEditor key={shown.name} agent={name} onDisk={shown} diagnostics={diagnostics} />}
            </section>
          );
        }}
      </Loaded>
    </Page>
  );
}
