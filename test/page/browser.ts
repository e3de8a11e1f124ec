import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { addressOf } from '../server/start.ts';
import type { Sandbox } from '../support/sandbox.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

export const CHROMIUM =
  process.env.MUSTER_TEST_CHROMIUM ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((file) => existsSync(file));

/** Markup that would run or fetch if it were ever read as HTML. */
export const HOSTILE = '<img src=/planted onerror=alert(1)><script>alert(2)</script>';

/** Playwright itself turns off the browser's own background requests. */
export function launch() {
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * Starts the server, and opens its page. The test fails on a request for anything but the page and the API, on
 * a dialog, and on an error in the console that `tolerated` does not match.
 */
export async function openPage(
  browser: Browser,
  box: Sandbox,
  { at = '', args = [] as string[], width = 1200, tolerated = /(?!)/ } = {},
) {
  const server = box.muster(['serve', '--port', '0', ...args]);
  const url = await addressOf(server);
  const page = await browser.newPage({ viewport: { width, height: 800 }, reducedMotion: 'reduce' });
  const faults: string[] = [];
  page.setDefaultTimeout(20_000);
  page.on('request', (request) => {
    if (!/^\/(assets\/.+|api\/.+)?$/.test(request.url().replace(url, ''))) faults.push(request.url());
  });
  page.on('console', (message) => {
    if (message.type() === 'error' && !tolerated.test(message.text())) faults.push(message.text());
  });
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('dialog', (dialog) => {
    faults.push(`A dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  const response = await page.goto(`${url}/${at}`);

  return {
    page,
    server,
    headers: response!.headers(),
    button: (name: string) => page.getByRole('button', { name, exact: true }),
    link: (name: string) => page.getByRole('link', { name, exact: true }),
    region: (name: string) => page.getByRole('region', { name, exact: true }),
    /** Waits for a text to show. */
    sees: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    focused: () =>
      page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent),
    overflows: () => page.evaluate(() => document.documentElement.scrollWidth > innerWidth),
    enter: async (text: string) => {
      await page.keyboard.insertText(text);
      await page.keyboard.press('Enter');
    },
  };
}
