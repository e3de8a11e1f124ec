// The REST routes that answer with one JSON value.
import type * as Api from '../../src/server/api-types.ts';
import type * as Change from '../../src/server/change-types.ts';
import type { WaitingCall } from '../../src/core/events.ts';
import { change, request } from './client.ts';

const part = encodeURIComponent;
export const runPath = (id: string): string => `runs/${part(id)}`;
export const agentPath = (name: string): string => `agents/${part(name)}`;
export const toolPath = (name: string): string => `tools/${part(name)}`;

export const api = {
  info: (): Promise<Api.ServerInfo> => request('info'),
  attention: (): Promise<Api.Attention> => request('attention'),

  agents: (): Promise<Api.AgentSummary[]> => request('agents'),
  agent: (name: string): Promise<Api.AgentDetail> => request(agentPath(name)),
  sources: (name: string): Promise<Change.Sources> => request(`${agentPath(name)}/source`),
  check: (name: string, source: Change.Source, signal: AbortSignal): Promise<Change.Saved> =>
    request(`${agentPath(name)}/source`, { body: { ...source, dry_run: true }, signal }),
  save: (name: string, source: Change.Source): Promise<Change.Saved> =>
    change(`${agentPath(name)}/source`, source),
  rename: (name: string, body: Change.RenameRequest): Promise<Change.Renamed> =>
    change(`${agentPath(name)}/rename`, body),
  remove: (name: string, body: Change.RemoveRequest): Promise<Change.Removed> =>
    change(`${agentPath(name)}/remove`, body),
  removed: (): Promise<Change.Removed[]> => request('removed'),
  restore: (id: string, body: Change.RestoreRequest): Promise<Change.Removed> =>
    change(`removed/${part(id)}/restore`, body),
  tools: (): Promise<Change.ToolState[]> => request('tools'),

  search: (words: string, signal: AbortSignal): Promise<Api.SearchResponse> =>
    request(`search?q=${part(words)}`, { signal }),
  install: (body: Api.InstallRequest): Promise<Api.InstallResponse> => change('install', body),
  update: (body: Api.UpdateRequest): Promise<Api.UpdateResponse> => change('update', body),
  rollBack: (name: string): Promise<Change.RolledBack> => change(`${agentPath(name)}/rollback`),
  addRegistry: (body: Change.RegistryRequest): Promise<unknown> => change('registries', body),

  start: (body: Api.StartRequest): Promise<Api.RunState> => change('runs', body),
  run: (id: string): Promise<Api.RunState> => request(runPath(id)),
  runs: (page: Record<string, string>): Promise<Api.RunListing[]> =>
    request(`runs?${new URLSearchParams(page).toString()}`),
  timeline: (id: string): Promise<Api.Timeline> => request(`${runPath(id)}/timeline`),
  cancel: (id: string): Promise<Api.RunState> => change(`${runPath(id)}/cancel`),
  resume: (id: string): Promise<Api.RunState> => change(`${runPath(id)}/resume`),

  approvals: (limit: number): Promise<WaitingCall[]> => request(`approvals?limit=${limit}`),
  explain: (id: string, approvalId: string): Promise<Api.ApprovalDetail> =>
    request(`${runPath(id)}/approvals/${part(approvalId)}`),
  decide: (id: string, approvalId: string, decision: Api.Decision): Promise<Api.RunState> =>
    change(`${runPath(id)}/approvals/${part(approvalId)}`, decision),

  triggers: (): Promise<Api.TriggerState[]> => request('triggers'),
  deliveries: (): Promise<Api.Delivery[]> => request('deliveries'),
  redeliver: (id: string): Promise<unknown> => change(`deliveries/${part(id)}/retry`),
};
