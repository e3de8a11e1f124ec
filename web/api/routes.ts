// The REST routes that answer with one JSON value.
import type * as Api from '../../src/server/api-types.ts';
import { request } from './client.ts';

export const runPath = (id: string): string => `runs/${encodeURIComponent(id)}`;

export const api = {
  info: (): Promise<Api.ServerInfo> => request('info'),
  agents: (): Promise<Api.AgentSummary[]> => request('agents'),
  agent: (name: string): Promise<Api.AgentDetail> => request(`agents/${encodeURIComponent(name)}`),
  search: (words: string, signal: AbortSignal): Promise<Api.SearchResponse> =>
    request(`search?q=${encodeURIComponent(words)}`, { signal }),
  install: (body: Api.InstallRequest): Promise<Api.InstallResponse> => request('install', { body }),
  update: (body: Api.UpdateRequest): Promise<Api.UpdateResponse> => request('update', { body }),

  start: (body: Api.StartRequest): Promise<Api.RunState> => request('runs', { body }),
  run: (id: string): Promise<Api.RunState> => request(runPath(id)),
  runs: (page: { agent: string; before: string; limit: string }): Promise<Api.RunListing[]> =>
    request(`runs?${new URLSearchParams(page).toString()}`),
  timeline: (id: string): Promise<Api.Timeline> => request(`${runPath(id)}/timeline`),
  cancel: (id: string): Promise<Api.RunState> => request(`${runPath(id)}/cancel`, { body: {} }),
  decide: (id: string, approvalId: string, approve: boolean): Promise<Api.RunState> =>
    request(`${runPath(id)}/approvals/${encodeURIComponent(approvalId)}`, { body: { approve } }),
};
