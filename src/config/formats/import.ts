import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { isRemote, type AgentConfig } from '../../core/agent-config.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { readTextFile } from '../../system/text-file.ts';
import { readAgentFile } from '../agent-file.ts';
import { invalidFile } from '../invalid-file.ts';
import { MAX_AGENT_FILE_BYTES } from '../limits.ts';
import { mapServers, variableStandIn, withoutSecrets } from '../secrets.ts';
import { agentToYaml } from '../write.ts';
import { freeName, stemOf, toName } from './names.ts';
import { moveServer, pathFrom } from './nearby.ts';

export interface Imported {
  /** Text by file name. The first is the main file. */
  files: Map<string, string>;
  diagnostics: Diagnostic[];
}

/** Where an agent's paths lead once it has moved. Each takes a path as the old file wrote it. */
interface Move {
  from: string;
  to: string;
  agent(path: string): string;
  text(path: string): string;
}

const MAIN_FILE = 'agent.yaml';

function moveEntry<T extends { agent?: string }>(entry: T, move: Move): T {
  // The readers write each reference to a file as a path. Anything else is an agent of the same file.
  return entry.agent?.includes('/') && !isRemote(entry.agent)
    ? { ...entry, agent: move.agent(entry.agent) }
    : entry;
}

function moved(config: AgentConfig, move: Move): AgentConfig {
  if (config.kind === 'panel') return config;
  if (config.kind === 'sequence') {
    return {
      ...config,
      steps: config.steps.map((step) => (typeof step === 'string' ? step : moveEntry(step, move))),
    };
  }
  const { files, sub_agents, mcp_servers, agents } = config;
  return {
    ...config,
    files: files?.map((path) => move.text(path)),
    sub_agents: sub_agents?.map((entry) => moveEntry(entry, move)),
    mcp_servers:
      mcp_servers &&
      mapServers(mcp_servers, (_, server) =>
        moveServer(server, move.from, (path) => pathFrom(move.to, path)),
      ),
    agents: agents?.map((agent) => moved(agent, move)),
  };
}

/** Our YAML for another tool's file and for the files that it refers to, ready to lie together in a folder. */
export async function importAgent(mainFile: string, folder: string): Promise<Imported> {
  const result: Imported = { files: new Map([[MAIN_FILE, '']]), diagnostics: [] };
  const agents = new Map([[mainFile, MAIN_FILE]]);
  const texts = new Map<string, string>();

  /** The new name of a file, the same each time. */
  const adopt = (known: Map<string, string>, path: string, extension: string): string => {
    const stems = [...result.files.keys()].map((name) => stemOf(name).toLowerCase());
    const name =
      known.get(path) ?? freeName(toName(stemOf(path)).toLowerCase(), [...stems, 'tool_library']) + extension;
    known.set(path, name);
    result.files.set(name, '');
    return `./${name}`;
  };

  for (const [file, name] of agents) {
    const { config, format, diagnostics } = await readAgentFile(file);
    if (!config) throw invalidFile(file, diagnostics);
    result.diagnostics = result.diagnostics.concat(diagnostics);
    const from = dirname(realpathSync(file));
    const tell = (message: string): void =>
      void result.diagnostics.push({ severity: 'warning', file, message });
    const converted = moved(withoutSecrets(config, variableStandIn(tell)), {
      from,
      to: folder,
      agent: (path) => adopt(agents, resolve(from, path), '.yaml'),
      text: (path) => adopt(texts, resolve(from, path), '.md'),
    });
    const metadata = { ...config.metadata, imported_from: { format, file: basename(file) } };
    result.files.set(name, agentToYaml({ ...converted, metadata }));
  }
  for (const [file, name] of texts) result.files.set(name, readTextFile(file, MAX_AGENT_FILE_BYTES));
  return result;
}
