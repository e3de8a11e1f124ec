/** Where a fact was read. */
export interface Origin {
  file: string;
  line: number;
  end_line?: number;
}
