import type { Sandbox } from '../support/sandbox.ts';

export const visit = async (url: URL | string) => (await fetch(url)).status;

/** Runs `muster login`, and does with each address that it prints what a browser would. */
export async function logIn(
  box: Pick<Sandbox, 'muster'>,
  args = ['desk'],
  browse: (url: URL) => Promise<unknown> = visit,
) {
  const run = box.muster(['login', ...args, '--json']);
  const visits: Promise<unknown>[] = [];
  run.child.stderr.on('data', (text: string) => {
    for (const [, url] of text.matchAll(/^ {2}(http\S+)$/gm)) visits.push(browse(new URL(url)));
  });
  const result = await run;
  await Promise.all(visits);
  return result;
}
