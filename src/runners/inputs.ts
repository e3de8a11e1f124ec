// From the values that a caller gives to the input of a run. All is checked here, before any model is called.
import { resolve } from 'node:path';
import type { InputConfig } from '../core/agent-config.ts';
import { MusterError } from '../core/errors.ts';
import type { Attachment, RunInput } from '../core/input.ts';
import { declarationsOf, fillIn, inputsOf, isRequired, readValue, type Values } from '../core/inputs.ts';
import type { JsonObject } from '../core/json.ts';
import { agentOf, type Plan } from '../core/plan.ts';
import { suggest } from '../core/suggest.ts';
import { clip, oneLine } from '../core/text.ts';
import { SILENT_REPORTER } from '../core/workspace.ts';
import { statIfPresent } from '../system/files.ts';
import { attach, fitToPlan } from './attachments.ts';

/** For an agent whose inputs say it all. It is part of what stored answers are known by, so it never changes. */
const BEGIN = 'Begin.';

/** Finds the file that is the value of an input. */
export type OpenFile = (name: string) => Promise<Attachment | undefined>;

export function filesIn(folder: string): OpenFile {
  return async (name) =>
    statIfPresent(resolve(folder, name))?.isFile() ? attach(name, resolve(folder, name)) : undefined;
}

function refused(message: string, note?: string): MusterError {
  return new MusterError('invalid_input', message, {
    remedy: { action: 'give_inputs', note },
  });
}

export function isGiven(value: unknown): boolean {
  return value !== undefined && value !== null && value !== '';
}

export function missingInputs(plan: Plan, given: JsonObject): string[] {
  return Object.entries(inputsOf(plan))
    .filter(([name, input]) => isRequired(input) && !(Object.hasOwn(given, name) && isGiven(given[name])))
    .map(([name]) => name);
}

export function refuseMissing(plan: Plan, missing: string[]): void {
  if (missing.length === 0) return;
  const inputs = inputsOf(plan);
  const described = missing.map((name) =>
    [name, inputs[name]?.description && `(${clip(oneLine(inputs[name].description), 100)})`]
      .filter(Boolean)
      .join(' '),
  );
  throw refused(
    `${agentOf(plan).name} needs the input${missing.length > 1 ? 's' : ''} ${described.join(', ')}.`,
  );
}

/** A file that is not text is attached, and its name is the value. Missing inputs are not looked for. */
export async function readValues(
  plan: Plan,
  given: JsonObject,
  openFile: OpenFile,
): Promise<{ values: Values; attachments: Attachment[] }> {
  const declarations = Object.keys(given).length > 0 ? declarationsOf(plan) : [];
  const names = [...new Set(declarations.map(([name]) => name))];
  const values: [string, Values[string]][] = [];
  const attachments: Attachment[] = [];
  for (const [name, written] of Object.entries(given)) {
    const own = declarations.flatMap(([declared, input]) => (declared === name ? input : []));
    if (own.length === 0) {
      const meant = suggest(name, names);
      throw refused(
        `${agentOf(plan).name} has no input ${clip(name, 64)}.`,
        meant ? `Did you mean ${meant}?` : `It has: ${names.join(', ') || 'none'}.`,
      );
    }
    if (!isGiven(written)) continue;
    const [value = ''] = own.map((input) => {
      const read = readValue(input, written);
      if ('value' in read) return read.value;
      throw refused(`The input ${name} must be ${read.wanted}.`);
    });
    const file = own[0]?.type === 'file' ? await openFile(String(value)) : undefined;
    if (own[0]?.type === 'file' && !file)
      throw refused(`The input ${name} is a file, and ${clip(String(value), 200)} is not found.`);
    if (file && file.text === undefined)
      attachments.push(...(await fitToPlan(plan, [file], { reporter: SILENT_REPORTER })));
    values.push([name, file?.text ?? value]);
  }
  return { values: Object.fromEntries(values), attachments };
}

/** Whether a run can start with no message. A panel that is given no value either has nothing to assess. */
export function needsNoMessage(plan: Plan, given: JsonObject = {}): boolean {
  const { prompt, kind } = agentOf(plan);
  const counts = ([name, input]: [string, InputConfig]): boolean =>
    kind !== 'panel' || input.required !== false || isGiven(given[name]);
  return prompt !== undefined || declarationsOf(plan).some(counts);
}

/** The input with its values, and with the agent's own `prompt` if it has no message. Values that it has already, from the turn before, stay. */
export async function withInputs(
  plan: Plan,
  input: RunInput,
  given: JsonObject = {},
  openFile: OpenFile,
): Promise<RunInput> {
  const { values: fresh, attachments: files } = await readValues(plan, given, openFile);
  const values = { ...input.values, ...fresh };
  if (!needsNoMessage(plan, values)) return input;
  refuseMissing(plan, missingInputs(plan, values));
  const attachments = [
    ...input.attachments,
    ...files.filter(({ path }) => !input.attachments.some((file) => file.path === path)),
  ];
  const { prompt = attachments.length > 0 ? '' : BEGIN, inputs = {} } = agentOf(plan);
  const valueOf = (name: string): string | undefined =>
    Object.hasOwn(inputs, name)
      ? String((Object.hasOwn(values, name) ? values[name] : inputs[name]?.default) ?? '')
      : undefined;
  return {
    ...input,
    text: input.text.trim() === '' ? fillIn(prompt, valueOf) : input.text,
    attachments,
    values,
  };
}
