/** Where a fact was read. */
export interface Origin {
  file: string;
  line: number;
  end_line?: number;
  /** What finds it on the server that it was fetched from. */
  query?: string;
}
