import { SEVERITIES, type Finding, type MemberReport } from '../../core/findings.ts';
import { asText, isObject, type JsonObject } from '../../core/json.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { StructuredMemory } from './memory.ts';

export interface Verdict {
  findings: Finding[];
  dropped: MemberReport['dropped'];
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

/** The finding with only its known fields, or the reason that it does not hold. */
function examine(claim: JsonObject, memory: StructuredMemory): Finding | string {
  const { label, description, confidence, signals, subject, quote } = claim;
  const severity = SEVERITIES.find(
    (level) => isText(claim.severity) && level === claim.severity.toLowerCase(),
  );
  if (!isText(label)) return 'it has no label';
  if (typeof description !== 'string') return 'it has no description';
  if (typeof confidence !== 'number' || !(confidence >= 0 && confidence <= 1)) {
    return 'its confidence is not a number from 0 to 1';
  }
  if (!severity) return 'its severity is not low, medium or high';
  if (!Array.isArray(signals) || signals.length === 0) return 'it cites no signal';

  const ids = [...new Set(signals.map(asText))];
  const unknown = ids.filter((id) => memory.textOf(id) === undefined);
  if (unknown.length > 0) return `it cites a signal that does not exist: ${clip(unknown.join(', '), 80)}`;
  if (quote && typeof quote !== 'string') return 'its quote is not text';
  // A model reflows white space when it quotes; every other character must match.
  if (isText(quote) && !ids.some((id) => oneLine(memory.textOf(id) ?? '').includes(oneLine(quote)))) {
    return 'its quote does not stand in a signal that it cites';
  }
  return {
    label: oneLine(label),
    description,
    confidence,
    severity,
    signals: ids,
    ...(isText(subject) && { subject: oneLine(subject) }),
    ...(isText(quote) && { quote }),
  };
}

/** Keeps each finding that rests on real signals, and gives a reason for each that does not. */
export function judge(result: unknown, memory: StructuredMemory): Verdict {
  if (!isObject(result) || !Array.isArray(result.findings)) {
    return { findings: [], dropped: [{ label: 'The answer', reason: 'it is not { "findings": [...] }' }] };
  }
  const verdict: Verdict = { findings: [], dropped: [] };
  for (const [index, claim] of (result.findings as unknown[]).entries()) {
    const outcome = isObject(claim) ? examine(claim, memory) : 'it is not an object';
    const label =
      isObject(claim) && isText(claim.label) ? clip(oneLine(claim.label), 80) : `Finding ${index + 1}`;
    if (typeof outcome === 'string') verdict.dropped.push({ label, reason: outcome });
    else verdict.findings.push(outcome);
  }
  return verdict;
}

/** A model is as sure of a victim as of its cause, so an extractor that has weighed the evidence may set a limit. */
export function judgeModel(result: unknown, memory: StructuredMemory): Verdict {
  const { findings, dropped } = judge(result, memory);
  const limited = findings.map((finding) => ({
    ...finding,
    confidence: Math.min(finding.confidence, memory.confidenceLimitOf(finding)),
  }));
  return { findings: limited, dropped };
}
