import { MusterError } from '../../core/errors.ts';
import type { Extraction, SignalDraft } from '../../core/findings.ts';
import type { RunInput } from '../../core/input.ts';
import { asText, isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { PanelAgent } from '../../core/plan.ts';
import { childScope, type Scope } from '../scope.ts';
import { useDeclaredTool } from '../use-tool.ts';

/** What a tool that is an extractor or a member is told of the input. */
export function toolArguments({ text, attachments }: RunInput): JsonObject {
  return { input: text, files: attachments.map(({ path }) => path) };
}

/** The key is left out when no input has a value, so that calls which were stored without it still match. */
function inputsFor({ values }: Scope, panel: PanelAgent): JsonObject {
  const given = Object.keys(panel.inputs ?? {}).flatMap((name) =>
    values.get(name) ? [[name, values.get(name)] as const] : [],
  );
  return given.length > 0 ? { inputs: Object.fromEntries(given) } : {};
}

/** Takes `{ signals, notes }` or a bare list. A signal with no source is credited to its extractor. */
export function readExtraction(value: unknown, extractor: string): Extraction {
  const { signals, notes, in_parts, not_reviewed }: JsonObject = isObject(value) ? value : { signals: value };
  const malformed = (): MusterError =>
    new MusterError('invalid_output', `The extractor ${extractor} did not return signals.`, {
      hint: 'Return { "signals": [{ "text": "…", "source": { "file": "…", "line": 1 } }] }.',
    });
  if (!Array.isArray(signals)) throw malformed();
  return {
    signals: signals.map((item: unknown): SignalDraft => {
      const signal = typeof item === 'string' ? { text: item } : item;
      if (!isObject(signal) || typeof signal.text !== 'string') throw malformed();
      const source = isObject(signal.source)
        ? signal.source
        : { file: signal.source ?? signal.file, line: signal.line };
      return {
        ...signal,
        text: signal.text,
        source: { ...source, file: typeof source.file === 'string' ? source.file : extractor },
      };
    }),
    notes: Array.isArray(notes) ? notes.map(asText) : [],
    in_parts: in_parts === true,
    not_reviewed: [not_reviewed]
      .flat()
      .filter(isObject)
      .map(({ file, reason }) => ({ file: asText(file), reason: asText(reason) })),
  };
}

export async function extractWithTool(
  scope: Scope,
  panel: PanelAgent,
  tool: string,
  input: RunInput,
): Promise<Extraction> {
  const { data, text } = await useDeclaredTool(childScope(scope, `signals:${tool}`), panel, tool, {
    ...toolArguments(input),
    ...inputsFor(scope, panel),
  });
  return readExtraction(data ?? tryParseJson(text), tool);
}
