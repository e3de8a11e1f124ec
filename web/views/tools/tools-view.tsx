import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { plural } from '../../../src/core/text.ts';
import type { AddedTools, ToolState } from '../../../src/server/change-types.ts';
import { api } from '../../api/routes.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { useWork } from '../../hooks/use-work.ts';
import { Button, Field, Form } from '../../parts/controls.tsx';
import { Page, Section } from '../../parts/page.tsx';
import { Done, Empty, Loaded } from '../../parts/states.tsx';
import { Working } from '../../parts/work.tsx';
import { addressOf } from '../../state/address.ts';
import { connectionOf, ConnectionField } from './binding-form.tsx';
import { ToolCard } from './tool-card.tsx';

function describe({ added, bound, skipped, unset }: AddedTools): string {
  return [
    `Added ${plural(added.length, 'tool')}${added.length > 0 ? `: ${added.slice(0, 20).join(', ')}` : ''}.`,
    bound.length > 0 && `${bound.join(', ')} now can be tried and approved.`,
    skipped.length > 0 && `Skipped ${skipped.length}.`,
    unset.length > 0 && `They need ${unset.join(', ')} where the server starts.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function AddTools(): JSX.Element {
  const [from, setFrom] = useState('');
  const [lines, setLines] = useState('');
  const worker = useWork<AddedTools>();
  const isRemote = /^https?:|\.(json|ya?ml)$/i.test(from.trim());
  return (
    <Section title="Add the tools of an API or a server" isCard>
      <Form
        class="stack"
        onSubmit={() => worker.start('tools', { from: from.trim(), ...connectionOf(isRemote, lines) })}
      >
        <Field
          label="An OpenAPI document's address or file, or an MCP server's address or command"
          required
          value={from}
          onChange={setFrom}
        />
        <ConnectionField isRemote={isRemote} value={lines} onChange={setLines} />
        <div>
          <Button isBusy={worker.isBusy}>Add its tools</Button>
        </div>
      </Form>
      <Working worker={worker} doing="Reading its tools" />
      {worker.work?.result && <Done text={describe(worker.work.result)} />}
    </Section>
  );
}

function ToolList({ tools }: { tools: ToolState[] }): JSX.Element {
  // Those that need review come first, and one that has just been approved stays where it is.
  const flagged = useRef(new Set<string>()).current;
  for (const { name, ready } of tools) if (!ready) flagged.add(name);
  if (tools.length === 0)
    return (
      <Empty title="No tool needs review">
        When an agent needs a tool that no library has, it is listed here.
      </Empty>
    );
  return (
    <ul class="stack">
      {tools
        .toSorted((a, b) => Number(flagged.has(b.name)) - Number(flagged.has(a.name)))
        .map((tool) => (
          <li key={tool.name}>
            <ToolCard tool={tool} />
          </li>
        ))}
    </ul>
  );
}

export function ToolsView(): JSX.Element {
  const load = useLiveLoad(api.tools);
  return (
    <Page
      title="Tools"
      lead="Bind a flagged tool to something that can do its job, try it, and approve it. Until then no agent runs it."
      parent={{ label: 'Agents', address: addressOf('agents') }}
      isNarrow
    >
      <Loaded load={load}>
        {(tools) => (
          <>
            <ToolList tools={tools} />
            <AddTools />
          </>
        )}
      </Loaded>
    </Page>
  );
}
