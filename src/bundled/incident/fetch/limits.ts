// docs/incident-agent.md states these.

export const MINUTE = 60_000;

/** For each source. When one is reached, what has come so far is used. */
export const SOURCE_SECONDS = 60;
export const SOURCE_BYTES: number = 64 * 1024 ** 2;
export const REQUEST_SECONDS = 20;
export const REPLY_BYTES: number = 16 * 1024 ** 2;
export const REQUESTS_AT_ONCE = 4;

export const METRICS_BEFORE: number = 60 * MINUTE;
export const METRICS_AFTER: number = 10 * MINUTE;
export const MAX_METRICS = 100;
export const MAX_SERIES_A_QUERY = 500;
export const MAX_SERIES = 4000;
export const MAX_POINTS_A_SERIES = 240;

/** Logs and traces are fetched for each service, for the incident and again for the baseline. */
export const MAX_SERVICES = 50;
export const BASELINE_LENGTH: number = 10 * MINUTE;
export const RECORDS_AFTER: number = 5 * MINUTE;
export const MAX_LINES = 3000;
export const LINES_A_PAGE = 1000;
export const MAX_TRACES = 150;
export const TRACES_A_PAGE = 50;
