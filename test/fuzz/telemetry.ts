import { readAll } from '../../src/bundled/incident/read/read-all.ts';
import { sandbox } from '../support/sandbox.ts';

export async function telemetryOf(name: string, text: string) {
  const attachments = [{ name, path: sandbox({ [name]: text }).path(name) }];
  return (await readAll({ text: '', attachments }, new AbortController().signal)).telemetry;
}
