import { oneLine } from '../../../core/text.ts';
import { toYaml } from '../../write.ts';
import { connectionOf, loseSettings, modelFor, transportOf, unlessEmpty } from './parts.ts';
import type { Member, Target } from './target.ts';

const TOOL_NAMES: Record<string, string> = {
  read_file: 'Read',
  list_files: 'Glob',
  search_files: 'Grep',
  write_file: 'Write',
  edit_file: 'Edit',
  shell: 'Bash',
  fetch_url: 'WebFetch',
};

function toMarkdown(member: Member): string {
  const model = modelFor(member, ['anthropic'], {});
  loseSettings(member, model, ['base_url', 'api_key', 'temperature', 'max_output_tokens', 'context_tokens']);
  const servers = Object.entries(member.servers);
  const delegates = member.delegates.map((delegate) => delegate.member.name);
  if (delegates.length > 0)
    member.lose(`It can count on delegating only as the main agent: claude --agent ${member.name}.`);
  const tools = [
    ...member.tools.flatMap((tool) => TOOL_NAMES[tool] ?? []),
    ...servers.flatMap(
      ([name, server]) => server.tools?.map((tool) => `mcp__${name}__${tool}`) ?? `mcp__${name}`,
    ),
    ...(delegates.length > 0 ? [`Agent(${delegates.join(', ')})`] : []),
  ];
  const frontMatter = toYaml({
    name: member.name,
    description: oneLine(member.description) || member.name,
    model: model.name ?? 'inherit',
    // With no key at all, it would have every tool.
    tools: tools.length > 0 ? tools.join(', ') : [],
    mcpServers: unlessEmpty(
      servers.map(([name, server]) => ({ [name]: { type: transportOf(server), ...connectionOf(server) } })),
    ),
    maxTurns: member.planned.limits.steps,
  });
  return `---\n${frontMatter}---\n\n${member.instruction}\n`;
}

export const claude: Target = {
  spellName: (name) => name.toLowerCase().replaceAll('_', '-'),
  builtins: Object.keys(TOOL_NAMES),
  keeps: ['circles', 'limits.steps'],
  write: (team) => new Map(team.map((member) => [`${member.name}.md`, toMarkdown(member)])),
};
