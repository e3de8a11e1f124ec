import { secretsIn } from '../core/secrets/names.ts';
import { formatPlace, type Diagnostic, type Place } from '../core/diagnostic.ts';
import type { MusterError } from '../core/errors.ts';
import { createRedactor } from '../core/secrets/redactor.ts';
import { displayPath } from '../system/files.ts';
import { asInvoked, styleFor, type Style } from './terminal.ts';

const EXCERPT_WIDTH = 100;

function excerptLines({ line, column = 1, excerpt }: Place, style: Style): string[] {
  if (line === undefined || !excerpt?.trim()) return [];
  const start = Math.max(0, column - EXCERPT_WIDTH / 2 - 30);
  const shown = excerpt.slice(start, start + EXCERPT_WIDTH).replaceAll('\t', '→');
  const gutter = (label: string): string => style.dim(`  ${label.padStart(String(line).length)} |`);
  return [
    `${gutter(String(line))} ${shown}`,
    `${gutter('')} ${' '.repeat(column - 1 - start)}${style.red('^')}`,
  ];
}

function shortPlace(place: Place): string {
  return formatPlace({ ...place, file: displayPath(process.cwd(), place.file) });
}

function hintLines(hint: string | undefined): string[] {
  return hint ? hint.split('\n').map((line) => `  ${asInvoked(line)}`) : [];
}

export function formatDiagnostic(diagnostic: Diagnostic, style: Style): string {
  const paint = { error: style.red, warning: style.yellow, info: style.dim }[diagnostic.severity];
  return [
    `${shortPlace(diagnostic)}: ${paint(diagnostic.severity)}: ${diagnostic.message}`,
    ...excerptLines(diagnostic, style),
    ...hintLines(diagnostic.hint),
  ].join('\n');
}

export function formatError(error: MusterError): string {
  const style = styleFor(process.stderr);
  const { place, diagnostics } = error;
  const lines = [
    ...(diagnostics ?? []).map((diagnostic) => formatDiagnostic(diagnostic, style)),
    `${style.red('error')}: ${diagnostics ? error.message.split('\n', 1).join('') : error.message}`,
    ...(place?.line && !diagnostics ? [`  at ${shortPlace(place)}`, ...excerptLines(place, style)] : []),
    ...hintLines(error.hint),
    ...(error.code === 'internal' && error.cause instanceof Error
      ? [style.dim(error.cause.stack ?? '')]
      : []),
  ];
  return createRedactor(secretsIn(process.env))(lines.join('\n'));
}
