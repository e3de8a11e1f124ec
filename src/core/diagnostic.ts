/** A place in a file. Lines and columns count from 1. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
  /** The text of that line. */
  excerpt?: string;
}

/** One problem, or one remark, about a file. Only an `error` stops it from loading. */
export interface Diagnostic extends Place {
  severity: 'error' | 'warning' | 'info';
  message: string;
  /** The likely fix. */
  hint?: string;
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}
