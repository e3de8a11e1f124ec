/** What someone was paged for. Any part may be unknown. */
export interface Alert {
  /** As people would say it: "latency of checkout". */
  title: string;
  service?: string;
  symptom?: 'latency' | 'errors' | 'availability' | 'traffic' | 'saturation';
  startedAt?: number;
}
