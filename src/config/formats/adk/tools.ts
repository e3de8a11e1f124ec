import { dirname, resolve } from 'node:path';
import { isObject } from '../../../core/json.ts';
import { MAX_AGENT_FILE_BYTES } from '../../limits.ts';
import { readSource } from '../../read-source.ts';
import { parseYaml } from '../../yaml/document.ts';
import { addServer, addSubAgent, grant, type Access } from '../access.ts';
import type { Field } from '../field.ts';
import { stemOf, toName } from '../names.ts';
import { firstFile, pathFrom } from '../nearby.ts';
import { nameServer, readServer } from '../servers.ts';
import { asWritten } from '../variables.ts';

const BUILTINS = new Map([
  ['exit_loop', 'exit_loop'],
  ['url_context', 'fetch_url'],
  ['load_web_page', 'fetch_url'],
]);
const CONNECTIONS = [
  'stdio_server_params',
  'stdio_connection_params',
  'streamable_http_connection_params',
  'sse_connection_params',
  'sse_server_params',
];

/** A parent's instruction calls a sub-agent by the name in the sub-agent's own file. */
function nameIn(file: string, path: string): string {
  const source = firstFile(file, [path]) && readSource(resolve(dirname(file), path), MAX_AGENT_FILE_BYTES);
  const top = source && 'text' in source ? parseYaml(source).value : undefined;
  return toName(isObject(top) && typeof top.name === 'string' ? top.name : stemOf(path));
}

/** A reference to another agent's file. One to code is dropped. */
export function readReference(reference: Field, file: string): { name: string; agent: string } | undefined {
  const path = (isObject(reference.value) ? reference.get('config_path') : reference).word();
  if (path) return { name: nameIn(file, path), agent: pathFrom(dirname(file), path) };
  const code = reference.get('code').word() ?? reference.label;
  return reference.drop(
    `The agent ${code} is code, which Muster cannot run.`,
    'Give it a YAML file, and name that in `config_path`.',
  );
}

function addMcpToolset(access: Access, tool: Field): void {
  const args = tool.get('args');
  const connection = args.get('connection_params', ...CONNECTIONS);
  if (!connection.isSet) return tool.drop('This MCP toolset has no connection, so it cannot run.');
  const parameters = connection.has('server_params') ? connection.get('server_params') : connection;
  const server = readServer(parameters, asWritten, String(connection.path.at(-1)).split('_')[0]);
  if (!server) return;
  const filter = args.get('tool_filter').ruleTexts();
  const tools = filter.length > 0 ? filter : undefined;
  addServer(access, tool, args.get('tool_name_prefix').word() ?? nameServer(server), { ...server, tools });
}

export function addTool(access: Access, tool: Field, file: string): void {
  const written = (isObject(tool.value) ? tool.get('name') : tool).word() ?? tool.label;
  const name = written.replace(/^(com\.)?google\.adk\.tools\.(.*\.)?/, '');
  const builtin = BUILTINS.get(name);
  if (builtin) return grant(access, tool, `${name} gives`, [builtin]);
  if (name.toLowerCase() === 'mcptoolset') return addMcpToolset(access, tool);
  if (name === 'AgentTool') {
    const reference = readReference(tool.get('args').get('agent'), file);
    return reference && addSubAgent(access, tool, reference);
  }
  const hint = 'Serve it over MCP, or import the agent and define the tool in tool_library.yaml.';
  if (name.includes('.'))
    tool.drop(`The tool ${name} is Python or Java code, which Muster cannot run.`, hint);
  else tool.drop(`ADK's tool ${name} has no counterpart in Muster, and is dropped.`, hint);
}
