import { createContext, type Context } from 'preact';
import { useContext } from 'preact/hooks';
import type * as Api from '../../src/server/api-types.ts';

export const Server: Context<Api.ServerInfo | undefined> = createContext<Api.ServerInfo | undefined>(
  undefined,
);

export function useServer(): Api.ServerInfo {
  const info = useContext(Server);
  if (!info) throw new Error('A view was shown before the server had answered.');
  return info;
}

export const Attention: Context<Api.Attention | undefined> = createContext<Api.Attention | undefined>(
  undefined,
);
