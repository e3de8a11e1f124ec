import { oneLine } from '../../core/text.ts';
import { stepsOf } from '../design.ts';
import { fold } from '../names.ts';

const STEP_NUMBER = /^\d+(?=\.\s)/gm;

/** Whether the numbered lines are one list, which can then be renumbered safely. */
function isOneList(text: string): boolean {
  const numbers = text.match(STEP_NUMBER) ?? [];
  return numbers.length > 0 && numbers.every((number, index) => Number(number) === index + 1);
}

/** Makes the replacements, then adds the steps that are not there yet. Every other line stays as it is. */
export function reviseInstruction(
  instruction: string,
  edits: { old: string; new: string }[],
  steps: string[],
): string {
  const isNumbered = isOneList(instruction);
  let text = edits.reduce((result, edit) => result.replace(edit.old, () => edit.new), instruction);
  const present = new Set(stepsOf(text).map(fold));
  for (const step of steps.filter((added) => !present.has(fold(added)))) {
    text = `${text.trimEnd()}\n${isNumbered ? '0. ' : ''}${oneLine(step)}\n`;
  }
  let count = 0;
  return isNumbered ? text.replace(STEP_NUMBER, () => String(++count)) : text;
}
