import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReviewRequest, ToolState } from '../../../src/server/change-types.ts';
import { Button, Choice, Field, Form } from '../../parts/controls.tsx';

const WAYS = {
  http: {
    text: 'An HTTP call',
    label: 'Method and address',
    example: 'POST https://example.com/orders/{id}',
  },
  command: { text: 'A command', label: 'Command', example: 'node ./lookup.js {id}' },
  mcp: {
    text: 'A tool of an MCP server',
    label: "The server's address or command",
    example: 'https://example.com/mcp',
  },
  module: { text: 'A JavaScript module', label: "The module's file", example: './tools/lookup.js' },
  use: { text: 'Another tool', label: "That tool's name", example: 'fetch_url' },
};

type Way = keyof typeof WAYS;

export function connectionOf(isRemote: boolean, typed: string): Pick<ReviewRequest, 'header' | 'env'> {
  const lines = typed
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.length === 0 ? {} : { [isRemote ? 'header' : 'env']: lines };
}

export function ConnectionField({
  isRemote,
  ...rest
}: {
  isRemote: boolean;
  value: string;
  onChange: (value: string) => void;
}): JSX.Element {
  return isRemote ? (
    <Field isTall label="Headers, one on each line" placeholder="Authorization: Bearer ${TOKEN}" {...rest} />
  ) : (
    <Field
      isTall
      label="Variables that it needs, one on each line"
      placeholder="NAME, or NAME=value"
      {...rest}
    />
  );
}

interface BindingProps {
  tool: ToolState;
  isBusy: boolean;
  onBind: (binding: ReviewRequest) => void;
}

export function BindingForm({ tool, isBusy, onBind }: BindingProps): JSX.Element {
  const [way, setWay] = useState<Way>('http');
  const [typed, setTyped] = useState('');
  const [lines, setLines] = useState('');
  const [remoteName, setRemoteName] = useState(tool.name);
  const isRemote = way === 'http' || (way === 'mcp' && /^\s*https?:/i.test(typed));
  const hasConnection = way !== 'use' && way !== 'module';
  const ways = Object.entries(WAYS).filter(([name]) => name !== 'use' || !tool.ready);

  function bind(): void {
    onBind({
      [way]: typed.trim(),
      ...(hasConnection && connectionOf(isRemote, lines)),
      ...(way === 'mcp' && { tool: remoteName }),
    });
  }

  return (
    <Form class="stack" onSubmit={bind}>
      {tool.suggestions.map(({ name, description }) => (
        <div class="entry">
          <p class="small">
            May fit: <code>{name}</code> <span class="soft">{description}</span>
          </p>
          <Button label={`Use ${name}`} isBusy={isBusy} onClick={() => onBind({ use: name })}>
            Use
          </Button>
        </div>
      ))}
      <div class="fields">
        <Choice
          label="Bind it to"
          value={way}
          options={ways.map(([name, { text }]) => [name, text])}
          onChange={(name) => setWay(name as Way)}
        />
        <Field
          label={WAYS[way].label}
          placeholder={WAYS[way].example}
          required
          value={typed}
          onChange={setTyped}
        />
      </div>
      {way === 'mcp' && (
        <Field label="Its name on that server" required value={remoteName} onChange={setRemoteName} />
      )}
      {hasConnection && <ConnectionField isRemote={isRemote} value={lines} onChange={setLines} />}
      <div>
        <Button isBusy={isBusy}>Bind</Button>
      </div>
    </Form>
  );
}
