import { clip, oneLine } from '../../core/text.ts';
import { harmless } from '../terminal.ts';

const DESCRIPTION_WIDTH = 80;

/** Somebody else's text, fit for one cell of a table. */
export function cell(text: string): string {
  return clip(oneLine(harmless(text)), DESCRIPTION_WIDTH);
}
