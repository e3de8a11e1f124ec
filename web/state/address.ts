// Addresses are fragments, such as `#/run/triage-agent/<run>`, so the server has one page to serve.

export const VIEWS = ['create', 'agents', 'run', 'history'] as const;
export type View = (typeof VIEWS)[number];

export interface Address {
  /** Absent when the address names none of the views. */
  view: View | undefined;
  parts: string[];
  /** The words searched for, or the agent filtered by. */
  query: string;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function parseAddress(hash: string, home: View): Address {
  const [path = '', query = ''] = hash.replace(/^#/, '').split('?q=');
  const [first = home, ...parts] = path.split('/').filter(Boolean).map(decode);
  return { view: VIEWS.find((view) => view === first), parts, query: decode(query) };
}

export function addressOf(view: View, ...parts: string[]): string {
  return ['#', view, ...parts.map(encodeURIComponent)].join('/');
}

export function queryAddress(view: View, query: string): string {
  return `${addressOf(view)}${query && `?q=${encodeURIComponent(query)}`}`;
}
