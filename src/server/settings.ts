export interface Limits {
  bodyBytes: number;
  /** Runs at once. */
  concurrency: number;
  /** Runs that may wait for their turn. */
  queue: number;
}

export const DEFAULT_PORT = 7411;
export const DEFAULT_LIMITS: Limits = { bodyBytes: 10 * 1024 ** 2, concurrency: 512, queue: 512 };
/** Under the ten seconds that Docker gives before it kills. */
export const DEFAULT_GRACE_SECONDS = 8;

export interface ServerSettings {
  host: string;
  port: number;
  token?: string;
  webhookSecret?: string;
  /** Further names by which callers reach the server. */
  allowedHosts: string[];
  limits: Limits;
}
