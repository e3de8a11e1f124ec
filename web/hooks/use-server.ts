import { createContext, type Context } from 'preact';
import { useContext } from 'preact/hooks';
import type { ServerInfo } from '../../src/server/api-types.ts';

export const Server: Context<ServerInfo | undefined> = createContext<ServerInfo | undefined>(undefined);

export function useServer(): ServerInfo {
  const info = useContext(Server);
  if (!info) throw new Error('A view was shown before the server had answered.');
  return info;
}
