import type { Telemetry } from '../store/telemetry.ts';
import { deviationEvidence } from './blame.ts';
import { changeEvidence } from './changes.ts';
import type { Evidence } from './evidence.ts';
import { gaugeEvidence } from './gauges.ts';
import { latencyEvidence } from './latency.ts';
import { logEvidence } from './logs.ts';
import { metricEvidence } from './metrics.ts';
import { splitPeriods } from './periods.ts';
import { callGraphOf, toRequests, type CallGraph } from './requests.ts';
import { findDeviations } from './steps.ts';
import { familiarErrors, mergeMoved, mergeVariants } from './templates.ts';
import { discountVictims } from './victims.ts';

export interface Analysis {
  evidence: Evidence[];
  graph: CallGraph;
}

export function analyse(telemetry: Telemetry): Analysis {
  const { logs, spans, series, gauges, services } = telemetry;
  mergeVariants(logs);
  const splits = splitPeriods(telemetry);
  mergeMoved(logs, splits.logs);

  const requests = toRequests(spans.traces(), splits.traces);
  const graph = callGraphOf(requests);
  const { deviations, judged } = findDeviations(requests, familiarErrors(logs, splits.logs));
  const observed = [
    ...deviationEvidence(deviations, requests, logs, splits),
    ...latencyEvidence(requests, splits.traces.start),
    ...logEvidence(logs, splits.logs, judged),
    ...metricEvidence(series.all(), splits.metrics, new Set(splits.traces.hasNormal ? graph.keys() : [])),
    ...gaugeEvidence(gauges),
  ];
  const symptoms = discountVictims(observed, graph, services);
  return { evidence: [...symptoms, ...changeEvidence(telemetry, symptoms, splits.start)], graph };
}
