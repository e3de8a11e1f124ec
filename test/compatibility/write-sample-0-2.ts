// Stores something in each format that is new in 0.2.0. Names that hold a time or a port are made neutral.
import { readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { loginFile } from '../../src/tools/mcp/oauth/store.ts';
import { loki, serving } from '../incident/mock-sources.ts';
import { firing } from '../incident/notices.ts';
import { simulate, START } from '../incident/simulate.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { logIn } from '../tools/log-in.ts';
import { guardedServer } from '../tools/oauth-servers.ts';
import { eventually, receiver } from '../unattended/support.ts';
import { CRM, jsonOf, serveTriggers } from './samples.ts';

const FAULT_AT = Date.UTC(2025, 0, 1);
const BY_HAND = {
  'triggers.yaml': `format: 1
triggers:
  alerts:
    agent: scribe
    webhook: { scheme: bearer, secret: "\${HOOK}" }
    deliver: [{ url: "\${HELPDESK}" }]
`,
  'sorted.csv': 'text,label\nA fee,Billing\nA late fee,Billing\nHello,Reception\nHello all,Reception\n',
  'agents/retired.yaml': 'name: retired\ninstruction: Rest.\n',
};

function renameOnlyEntry(to: string) {
  renameSync(join(dirname(to), readdirSync(dirname(to))[0]), to);
}

async function leaveADeliveryPending(box: Sandbox) {
  const helpdesk = await receiver();
  helpdesk.statuses.push(...Array(100).fill(503));
  await box.model(['Seen.']);
  const server = await serveTriggers(box, helpdesk.url);
  await server.notify(firing([{ alertname: 'Slow' }, FAULT_AT]));
  await eventually(() => expect(helpdesk.received).not.toEqual([]));
  await server.stop();
}

async function keepALogin(box: Sandbox) {
  const { url } = await guardedServer();
  expect((await logIn(box, [url])).code).toBe(0);
  const stored = JSON.stringify(loginFile(box.home, url).read());
  const neutral = JSON.parse(stored.replaceAll(/http:\/\/127\.0\.0\.1:\d+/g, new URL(CRM).origin));
  rmSync(join(box.home, 'logins'), { recursive: true });
  await loginFile(box.home, CRM).update(async () => neutral);
}

async function saveTelemetry(box: Sandbox) {
  const calls = { edge: ['cinder'], cinder: [] };
  const run = simulate({ seed: 1, fault: 'errors', calls, culprit: 'cinder', requests: 20 });
  const past = run.logs.map((log) => ({ ...log, time: log.time - START + FAULT_AT }));
  const logs = await serving(loki({ ...run, logs: past }));
  await box.muster(['run', 'incident-agent', '--set', `loki=${logs.url}`, '--no-history'], {
    input: JSON.stringify(firing([{ alertname: 'HighErrorRate', service: 'edge' }, FAULT_AT])),
    env: {
      MUSTER_SAVE_TELEMETRY: 'incidents',
      MUSTER_MODEL: undefined,
      OPENAI_API_KEY: undefined,
      MUSTER_HOME: box.path('unused-home'),
    },
  });
  rmSync(box.path('unused-home'), { recursive: true, force: true });
  renameOnlyEntry(box.path('incidents/errors'));
}

export async function addFormatsOf02(box: Sandbox) {
  box.write(BY_HAND);
  await jsonOf(box, 'new', 'Sort our letters', '--examples', 'sorted.csv', '--name', 'sorter');
  await jsonOf(box, 'agents', 'remove', 'retired');
  renameOnlyEntry(join(box.home, 'removed', 'retired'));
  await leaveADeliveryPending(box);
  await keepALogin(box);
  await saveTelemetry(box);
}
