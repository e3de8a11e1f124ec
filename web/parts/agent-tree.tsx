import type { JSX } from 'preact';
import { clip } from '../../src/core/text.ts';
import { describeRule } from '../../src/plastes/rules.ts';
import type { AgentTree as Tree } from '../../src/server/api-types.ts';
import { useServer } from '../hooks/use-server.ts';
import { addressOf } from '../state/address.ts';
import { Badge } from './marks.tsx';
import { Caution } from './states.tsx';

/** The whole rule is in the file beside the tree. */
const RULE_LENGTH = 64;

function ToolBadge({ name, ready, read_only }: Tree['tools'][number]): JSX.Element {
  if (!ready) return <Badge tone="caution">{name} · needs review</Badge>;
  return <Badge>{read_only ? name : `${name} · asks first`}</Badge>;
}

function Branch({ tree, isRoot }: { tree: Tree; isRoot?: boolean }): JSX.Element {
  const { name, kind, description, model, when, mcp_servers, children } = tree;
  // A panel's tools are its members, which have branches of their own.
  const tools = kind === 'panel' ? [] : tree.tools;
  return (
    <li>
      <div class="row">
        <strong>{name}</strong>
        {kind !== 'agent' && <Badge>{kind}</Badge>}
        {model && <Badge>{model}</Badge>}
        {when && <Badge tone="good">{clip(describeRule(when), RULE_LENGTH)}</Badge>}
      </div>
      {description && !isRoot && <p class="soft small">{description}</p>}
      {tools.length + mcp_servers.length > 0 && (
        <div class="row tools">
          {tools.map((tool) => (
            <ToolBadge key={tool.name} {...tool} />
          ))}
          {mcp_servers.map((server) => (
            <Badge key={server}>MCP · {server}</Badge>
          ))}
        </div>
      )}
      {children.length > 0 && (
        <ul>
          {children.map((child) => (
            <Branch tree={child} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function AgentTree({ tree }: { tree: Tree }): JSX.Element {
  return (
    <ul class="tree">
      <Branch tree={tree} isRoot />
    </ul>
  );
}

function flaggedIn({ tools, children }: Tree): string[] {
  return [...tools.filter(({ ready }) => !ready).map(({ name }) => name), ...children.flatMap(flaggedIn)];
}

export function FlaggedTools({ tree }: { tree: Tree | undefined }): JSX.Element | null {
  const { can_change: canChange } = useServer();
  const names = [...new Set(tree && flaggedIn(tree))].map((name) => `\`${name}\``);
  if (names.length === 0) return null;
  return (
    <Caution
      text={`Flagged for review: ${names.join(', ')}. A tool does not run until it is bound and approved.`}
    >
      {canChange && (
        <a class="button" href={addressOf('tools')}>
          Set up tools
        </a>
      )}
    </Caution>
  );
}
