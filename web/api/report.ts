import { send } from './client.ts';
import { runPath } from './routes.ts';

const KEPT_MS = 60_000;

/** A plain link could not carry the token. */
export async function downloadReport(id: string, format: string): Promise<void> {
  const content = await (await send(`${runPath(id)}/report?format=${format}`)).blob();
  // With no type of its own, it is only ever saved, and never opened as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: `report-${id}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
