import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentSummary, SearchResponse } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { pause } from '../../api/streams.ts';
import { useAction } from '../../hooks/use-action.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { useLoad } from '../../hooks/use-load.ts';
import { useServer } from '../../hooks/use-server.ts';
import { Button, Field, Form } from '../../parts/controls.tsx';
import { Section } from '../../parts/page.tsx';
import { Caution, Empty, Loaded, ProblemNote } from '../../parts/states.tsx';
import { addressOf } from '../../state/address.ts';
import { facts } from '../../state/format.ts';

const TYPING_PAUSE_MS = 250;

interface HitProps {
  hit: SearchResponse['hits'][number];
  /** The agent that has its name here. */
  namesake?: AgentSummary;
}

function Hit({ hit, namesake }: HitProps): JSX.Element {
  const { name, description, registry, version } = hit;
  const [isAdded, setAdded] = useState(false);
  const [isKept, setKept] = useState(false);
  const { perform, isBusy, problem } = useAction();
  // One of the project's agents hides an installed one, of which only the search knows.
  const installed =
    namesake?.source === 'project' ? hit.installed : namesake?.registry === registry && namesake?.version;
  const link = useFocus<HTMLAnchorElement>(isAdded && Boolean(installed));

  function install(replace: boolean): void {
    setKept(false);
    perform(async () => {
      await api.install({ name, registry, replace });
      setAdded(true);
    });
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
          <Button label={`Install ${name} from ${registry}`} isBusy={isBusy} onClick={() => install(false)}>
            {isBusy ? 'Installing' : 'Install'}
          </Button>
        )}
      </div>
      {problem?.remedy?.action !== 'replace' && <ProblemNote problem={problem} />}
      {problem?.remedy?.action === 'replace' && !isKept && (
        <Caution text={`${problem.message} Replace it with this one? You can roll that back.`}>
          <Button onClick={() => setKept(true)}>Keep that one</Button>
          <Button onClick={() => install(true)}>Replace it</Button>
        </Caution>
      )}
    </li>
  );
}

function AddRegistry({ onAdded }: { onAdded: () => void }): JSX.Element {
  const [name, setName] = useState('');
  const [address, setAddress] = useState('');
  const { perform, isBusy, problem } = useAction();
  async function add(): Promise<void> {
    await api.addRegistry({ name: name.trim(), address: address.trim() });
    setName('');
    setAddress('');
    onAdded();
  }
  return (
    <details>
      <summary class="opener small">Add a registry</summary>
      <Form class="fields" onSubmit={() => perform(add)}>
        <Field label="What to call it" required value={name} onChange={setName} />
        <Field label="Its address or folder" required value={address} onChange={setAddress} />
        <Button isBusy={isBusy}>Add</Button>
      </Form>
      <ProblemNote problem={problem} />
    </details>
  );
}

export function RegistryHits({ words, agents }: { words: string; agents: AgentSummary[] }): JSX.Element {
  const { can_change: canChange } = useServer();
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
            A registry is a folder, an address or a git repository that agents are published to.
          </Empty>
        ) : (
          <ul class="card rows">
            {offered.map((hit) => (
              <Hit
                key={`${hit.registry}/${hit.name}`}
                hit={hit}
                namesake={agents.find(({ name }) => name === hit.name)}
              />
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
      {canChange && <AddRegistry onAdded={search.reload} />}
    </Section>
  );
}
