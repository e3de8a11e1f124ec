import type { Telemetry } from '../store/telemetry.ts';
import { deviationEvidence } from './blame.ts';
import { changeEvidence } from './changes.ts';
import type { Evidence } from './evidence.ts';
import { explainAlert } from './explain-alert.ts';
import { gaugeEvidence } from './gauges.ts';
import { latencyEvidence } from './latency.ts';
import { logEvidence } from './logs.ts';
import { metricEvidence } from './metrics.ts';
import { splitPeriods } from './periods.ts';
import { callGraphOf, toRequests, type CallGraph } from './requests.ts';
import { serviceMapOf } from './service-map.ts';
import { findDeviations } from './steps.ts';
import { familiarErrors, mergeMoved, mergeVariants } from './templates.ts';
import { doubtAbout, weighLoad } from './verdict.ts';
import { discountBystanders, discountVictims } from './victims.ts';
import { isVital } from './vitals.ts';

export interface Analysis {
  evidence: Evidence[];
  graph: CallGraph;
}

export function analyse(telemetry: Telemetry): Analysis {
  const { logs, spans, series, gauges, services, alert, notes } = telemetry;
  mergeVariants(logs);
  const splits = splitPeriods(telemetry);
  mergeMoved(logs, splits.logs);

  const requests = toRequests(spans.traces(), splits.traces);
  const tracedGraph = callGraphOf(requests);
  const graph = serviceMapOf(telemetry, tracedGraph);
  const traced = new Set(splits.traces.hasNormal ? tracedGraph.keys() : []);
  const explanation = explainAlert(telemetry, graph, splits.metrics, traced);
  const { deviations, judged } = findDeviations(requests, familiarErrors(logs, splits.logs));
  const observed = [
    ...deviationEvidence(deviations, requests, logs, splits),
    ...latencyEvidence(requests, splits.traces.start),
    ...logEvidence(logs, splits.logs, judged),
    ...(explanation?.evidence ?? []),
    ...metricEvidence(series.all(), splits.metrics, {
      traced,
      isWeighed: explanation && isVital,
      surge: explanation?.surge?.times,
    }),
    ...gaugeEvidence(gauges),
  ];
  const relevant = discountBystanders(observed, graph, alert?.service);
  const faults = discountVictims(relevant, graph, services, explanation?.alerted);
  const load = explanation?.surge ? [weighLoad(explanation.surge.evidence, faults)] : [];
  const evidence = [...faults, ...load, ...changeEvidence(telemetry, faults, splits.start)];
  const doubt = doubtAbout(evidence, Boolean(alert ?? explanation));
  if (doubt) notes.add(doubt);
  return { evidence, graph };
}
