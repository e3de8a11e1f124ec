// What Alertmanager, Grafana and PagerDuty send about alerts, in one shape.
import { isObject, type JsonObject } from './json.ts';

export interface NoticedAlert {
  /** The same in each notice of one firing, and another when the alert fires anew. */
  id: string;
  isFiring: boolean;
  name: string;
  summary: string;
  description?: string;
  labels: Record<string, string>;
  /** As the sender wrote it. */
  startsAt: string;
}

export interface AlertNotice {
  /** The sender's name for the alerts that it reports together. */
  group: string;
  alerts: NoticedAlert[];
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const objectAt = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Grafana sends Alertmanager's form, with more keys. */
function fromAlertmanager({ alerts, groupKey, receiver, status }: JsonObject): AlertNotice | undefined {
  if (!Array.isArray(alerts) || (status !== 'firing' && status !== 'resolved')) return undefined;
  const listed = alerts.filter(isObject).filter(({ labels }) => isObject(labels));
  if (listed.length === 0) return undefined;
  return {
    group: JSON.stringify([textOf(receiver), textOf(groupKey)]),
    alerts: listed.map((alert) => {
      const pairs = Object.entries(objectAt(alert.labels)).map(
        ([key, value]) => [key, textOf(value)] as const,
      );
      const labels = Object.fromEntries(pairs);
      const { summary, description, message } = objectAt(alert.annotations);
      const startsAt = textOf(alert.startsAt).trim();
      return {
        id: JSON.stringify([pairs.map((pair) => JSON.stringify(pair)).sort(), startsAt]),
        isFiring: (alert.status ?? status) === 'firing',
        name: labels.alertname ?? '',
        summary: textOf(summary ?? description ?? message),
        description: summary === undefined ? undefined : textOf(description),
        labels,
        startsAt,
      };
    }),
  };
}

/** Version 3 of its webhooks. An incident that is reopened keeps its id, and begins again. */
function fromPagerDuty({ event }: JsonObject): AlertNotice | undefined {
  const { event_type: type, occurred_at: occurredAt, data } = objectAt(event);
  if (!textOf(type).startsWith('incident.')) return undefined;
  const {
    id,
    status,
    title,
    service,
    created_at: createdAt,
    reopened_at: reopenedAt,
    incident,
  } = objectAt(data);
  const group = textOf(objectAt(incident).id ?? id);
  const startsAt = textOf(
    type === 'incident.reopened' ? occurredAt : (reopenedAt ?? createdAt ?? occurredAt),
  );
  const alert: NoticedAlert = {
    id: JSON.stringify([group, startsAt]),
    isFiring: status !== 'resolved' && (type === 'incident.triggered' || type === 'incident.reopened'),
    name: textOf(title ?? objectAt(incident).summary),
    summary: '',
    labels: { service: textOf(objectAt(service).summary) },
    startsAt,
  };
  return { group, alerts: [alert] };
}

export function alertNoticeIn(payload: unknown): AlertNotice | undefined {
  return isObject(payload) ? (fromAlertmanager(payload) ?? fromPagerDuty(payload)) : undefined;
}
