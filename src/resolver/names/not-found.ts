import { MusterError } from '../../core/errors.ts';
import { byNearness, suggest } from '../../core/suggest.ts';

const MAX_LISTED = 10;

export function agentNotFound(name: string, inRegistries: string[], others: string[]): MusterError {
  const available = [...new Set(inRegistries)];
  const shown = available.length > MAX_LISTED ? byNearness(name, available).slice(0, MAX_LISTED) : available;
  const more = available.length - shown.length;
  const likely = suggest(name, [...others, ...shown]);
  const lines = [
    `Agent '${name}' not found.`,
    `Available registry agents: ${shown.join(', ')}${more > 0 ? `, and ${more.toLocaleString('en')} more` : ''}`,
    ...(likely ? [`Did you mean '${likely}'?`] : []),
    `Use a file path for custom agents (e.g., ./${name}.yml)`,
  ];
  const hint = /\s/.test(name)
    ? 'If this is a prompt, name an agent before it: `muster run default-agent "…"`.'
    : '`muster list` shows every agent.';
  return new MusterError('agent_not_found', lines.join('\n'), { hint });
}

export function fileNotFound(path: string, hint: string): MusterError {
  return new MusterError('agent_file_not_found', `Agent config file not found: ${path}`, { hint });
}

export function agentCorrupted(name: string, detail: string): MusterError {
  return new MusterError(
    'agent_corrupted',
    `Registry agent '${name}' configuration is missing or corrupted.`,
    {
      hint: `${detail}\nRun \`muster install ${name} --force\` to repair it. \`muster rollback ${name}\` brings back what is there now.`,
    },
  );
}

export function autoInstallIsOff(name: string, pinnedVersion?: string): MusterError {
  const pinned = pinnedVersion ? ` at ${pinnedVersion}, which muster.lock pins` : '';
  return new MusterError(
    'agent_not_found',
    `Agent '${name}' is not installed${pinned}, and installing on first use is turned off.`,
    {
      hint: `Run \`muster install ${name}\`.`,
    },
  );
}

export function notAmongInstalled(name: string, installed: string[]): MusterError {
  const likely = suggest(name, installed);
  return new MusterError('agent_not_found', `Agent '${name}' is not installed.`, {
    hint: likely ? `Did you mean '${likely}'?` : '`muster list` shows what is.',
  });
}
