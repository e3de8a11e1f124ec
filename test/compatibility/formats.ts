// Each stored format: a file of it in a sample, and commands that read or would write that file.
import { sha256 } from '../../src/system/digest.ts';
import { CRM } from './samples.ts';

export const FORMATS = [
  {
    name: 'agent file',
    file: 'project/agents/support-ticket-router/agent.yaml',
    commands: ['run support-ticket-router Hello', 'edit support-ticket-router shorten --yes'],
  },
  { name: 'panel file', file: 'project/agents/lease-review/agent.yaml', commands: ['validate lease-review'] },
  {
    name: 'tool library',
    file: 'project/tool_library.yaml',
    commands: ['run clerk Hello', 'tools add --from tools.json'],
  },
  {
    name: 'lockfile',
    file: 'project/muster.lock',
    commands: ['which shop-agent', 'install --repair', 'uninstall shop-agent'],
  },
  {
    name: 'registry index',
    file: 'project/registry/index.json',
    commands: ['install shop-agent@1.0.0', 'publish clerk --to registry'],
  },
  { name: 'recording', file: 'project/clerk.tape.json', commands: ['test clerk --replay clerk.tape.json'] },
  {
    name: 'batch progress',
    file: 'project/routed.csv.progress',
    commands: ['batch support-ticket-router tickets.csv --out routed.csv'],
  },
  { name: 'settings', file: 'home/settings.yaml', commands: ['run clerk Hello'] },
  {
    name: 'list of registries',
    file: 'home/registries.json',
    commands: ['registry list', 'registry add other registry'],
  },
  {
    name: 'install record',
    file: 'home/agents/shop-agent/.muster/install.json',
    commands: [
      'which shop-agent',
      'install shop-agent --force',
      'rollback shop-agent',
      'uninstall shop-agent',
    ],
  },
  {
    name: "bundled agent's install record",
    file: 'home/agents/default-agent/.muster/install.json',
    commands: ['which default-agent'],
  },
  { name: 'consent', file: 'home/consents/shop-agent.json', commands: ['run shop-agent Hello --yes'] },
  { name: 'trigger file', file: 'project/triggers.yaml', commands: ['validate triggers.yaml'] },
  { name: 'removed agent', file: 'home/removed/retired/removed.json', commands: ['agents restore retired'] },
  { name: 'login', file: `home/logins/${sha256(CRM)}.json`, commands: [`logout ${CRM}`] },
  { name: 'history', file: 'home/history/runs.db', commands: ['runs', 'runs prune --all'] },
];

/** Versions that were raised after the latest sample was kept. Empty this when the next one is. */
export const NOT_YET_RELEASED = {};

const IN_TEXT = /(?<=^\s*"?format"?: )\d+/m;
/** Where SQLite's header holds `user_version`. */
const IN_HEADER = 60;

const isSqlite = (bytes: Buffer) => bytes.toString('latin1', 0, 6) === 'SQLite';

/** 0 when the file has none. */
export function versionIn(bytes: Buffer) {
  return isSqlite(bytes) ? bytes.readUInt32BE(IN_HEADER) : Number(IN_TEXT.exec(String(bytes))?.[0] ?? 0);
}

export function withVersion(bytes: Buffer, version: number) {
  if (!isSqlite(bytes)) return String(bytes).replace(IN_TEXT, String(version));
  const changed = Buffer.from(bytes);
  changed.writeUInt32BE(version, IN_HEADER);
  return changed;
}
