import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SearchResponse } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { pause } from '../../api/streams.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { Button } from '../../parts/controls.tsx';
import { Section } from '../../parts/page.tsx';
import { Caution, Empty, Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { facts } from '../../state/format.ts';

const TYPING_PAUSE_MS = 250;

function Hit({
  hit,
  onInstalled,
}: {
  hit: SearchResponse['hits'][number];
  onInstalled: () => void;
}): JSX.Element {
  const { name, description, registry, version } = hit;
  const [added, setAdded] = useState<string>();
  const { perform, isBusy, problem } = useAction();
  const link = useFocus<HTMLAnchorElement>(added !== undefined);
  const installed = added ?? hit.installed;

  async function install(): Promise<void> {
    setAdded((await api.install({ name, registry })).version);
    onInstalled();
  }

  return (
    <li class="stack close padded">
      <div class="entry">
        <div>
          <strong>{name}</strong> <span class="soft small">{facts(registry, version)}</span>
          <p class="soft">{description}</p>
        </div>
        {installed ? (
          <a ref={link} class="button quiet" href={addressOf('agents', name)}>
            Installed {installed}
          </a>
        ) : (
          <Button label={`Install ${name}`} isBusy={isBusy} onClick={() => perform(install)}>
            {isBusy ? 'Installing' : 'Install'}
          </Button>
        )}
      </div>
      <ProblemNote problem={problem} />
    </li>
  );
}

export function RegistryHits({
  words,
  onInstalled,
}: {
  words: string;
  onInstalled: () => void;
}): JSX.Element {
  const search = useLoad(
    async (signal) => {
      if (words) await pause(TYPING_PAUSE_MS);
      return api.search(words, signal);
    },
    [words],
  );

  function results({ hits, total, failures }: SearchResponse): JSX.Element {
    // The bundled agents are among those that are ready to run.
    const offered = hits.filter(({ registry }) => registry !== undefined);
    return (
      <>
        {failures.map(({ message }) => (
          <Caution text={message} />
        ))}
        {offered.length === 0 ? (
          <Empty title={words ? 'No registry has a match' : 'Nothing to install'}>
            Add a registry with <code>muster registry add &lt;name&gt; &lt;address&gt;</code>.
          </Empty>
        ) : (
          <ul class="card rows">
            {offered.map((hit) => (
              <Hit key={`${hit.registry}/${hit.name}`} hit={hit} onInstalled={onInstalled} />
            ))}
          </ul>
        )}
        {total > hits.length && (
          <p class="soft small">{total - hits.length} more match. Search to narrow them.</p>
        )}
      </>
    );
  }

  return (
    <Section title="In your registries">
      <Loaded load={search}>{results}</Loaded>
    </Section>
  );
}
