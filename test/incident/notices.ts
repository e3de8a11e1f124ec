// Webhooks' bodies, as Alertmanager, Grafana and PagerDuty document them.
type Alert = [labels: Record<string, string>, startsAt: number, status?: 'firing' | 'resolved'];

export function firing(...alerts: Alert[]) {
  return {
    version: '4',
    receiver: 'muster',
    groupKey: `{}:{alertname="${alerts[0][0].alertname}"}`,
    status: alerts.every(([, , status]) => status === 'resolved') ? 'resolved' : 'firing',
    externalURL: 'http://alertmanager.invalid',
    alerts: alerts.map(([labels, startsAt, status = 'firing']) => ({
      status,
      labels,
      annotations: {},
      startsAt: new Date(startsAt).toISOString(),
      endsAt: '0001-01-01T00:00:00Z',
      generatorURL: 'http://prometheus.invalid/graph',
    })),
  };
}

export function fromGrafana(value: number, ...alerts: Alert[]) {
  const notice = firing(...alerts);
  const valued = notice.alerts.map((alert) => ({ ...alert, values: { B: value } }));
  return { ...notice, version: '1', orgId: 1, state: 'alerting', title: '[FIRING:1]', alerts: valued };
}

export function fromPagerDuty(type: string, id: string, createdAt: number, occurredAt = createdAt) {
  const data = {
    id: 'PGR0VU2',
    type: 'incident',
    status: type === 'reopened' ? 'triggered' : type,
    created_at: new Date(createdAt).toISOString(),
    title: 'Too many 5xx',
    service: { id: 'PF9KMXH', summary: 'Basket Service', type: 'service_reference' },
  };
  return {
    event: {
      id,
      event_type: `incident.${type}`,
      resource_type: 'incident',
      occurred_at: new Date(occurredAt).toISOString(),
      data,
    },
  };
}
