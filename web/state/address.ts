// Addresses are fragments, such as `#/run/triage-agent/<run>`, so the server has one page to serve.

export const VIEWS = ['create', 'agents', 'run', 'history', 'approvals', 'tools', 'triggers'] as const;
export type View = (typeof VIEWS)[number];

export interface Address {
  /** Absent when the address names none of the views. */
  view: View | undefined;
  parts: string[];
  /** What a list is filtered by. */
  query: Record<string, string>;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function parseAddress(hash: string, home: View): Address {
  const [path = '', query = ''] = hash.replace(/^#/, '').split('?');
  const [first = home, ...parts] = path.split('/').filter(Boolean).map(decode);
  return {
    view: VIEWS.find((view) => view === first),
    parts,
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

export function addressOf(view: View, ...parts: string[]): string {
  return ['#', view, ...parts.map(encodeURIComponent)].join('/');
}

export function queryAddress(view: View, query: Address['query']): string {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== '')).toString();
  return addressOf(view) + (text && `?${text}`);
}

export function editorAddress(agent: string): string {
  return addressOf('agents', agent, 'files');
}
