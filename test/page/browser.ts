import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium, type Browser, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { serveIn } from '../server/support.ts';
import type { Sandbox } from '../support/sandbox.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

const CHROMIUM =
  process.env.MUSTER_TEST_CHROMIUM ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((file) => existsSync(file));

/** Markup that would run or fetch if it were ever read as HTML. */
export const HOSTILE = '<img src=/planted onerror=alert(1)><script>alert(2)</script>';

const WIDTHS = { desk: 1200, phone: 360 };
const SCREENSHOTS = process.env.MUSTER_TEST_SCREENSHOTS;

/** A screen passes if it has no accessibility violation, fits its width, and gives no advice for a terminal. */
async function audit(page: Page, name: string) {
  const { width } = page.viewportSize()!;
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${width}.png`), fullPage: true });
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id}: ${html}`))).toEqual(
    [],
  );
  expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(width);
  expect(await page.locator('main').innerText(), name).not.toMatch(/\bmuster [a-z]+|\s--[a-z]/);
}

/** The test fails on a request for anything but the page and the API, on a dialog, and on an error in the console. */
async function openTab(browser: Browser, width: number, url: string, at: string) {
  // Each width takes one of the two colour schemes, so that both have their contrast checked.
  const colorScheme = width === WIDTHS.phone ? 'dark' : 'light';
  const page = await browser.newPage({
    viewport: { width, height: 800 },
    reducedMotion: 'reduce',
    colorScheme,
  });
  const faults: string[] = [];
  page.setDefaultTimeout(20_000);
  page.on('request', (request) => {
    if (!/^\/(assets\/.+|api\/.+)?$/.test(request.url().replace(url, ''))) faults.push(request.url());
  });
  page.on('console', (message) => {
    // The browser logs each refusal by the server, which the page goes on to show.
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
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
    headers: response!.headers(),
    button: (name: string) => page.getByRole('button', { name, exact: true }),
    link: (name: string) => page.getByRole('link', { name, exact: true }),
    field: (name: string) => page.getByLabel(name, { exact: true }),
    region: (name: string) => page.getByRole('region', { name, exact: true }),
    /** Waits for a text to show. */
    sees: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    go: (address: string) => page.evaluate((hash) => void (location.hash = hash), address),
    focused: () =>
      page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent),
    audit: (name: string) => audit(page, name),
    enter: async (text: string) => {
      await page.keyboard.insertText(text);
      await page.keyboard.press('Enter');
    },
  };
}

type Tab = Awaited<ReturnType<typeof openTab>>;
type Open = (
  box: Sandbox,
  at?: string,
  args?: string[],
) => Promise<Tab & { server: Awaited<ReturnType<typeof serveIn>>; another: (at: string) => Promise<Tab> }>;

/** Declares the tests once for a desk and once for a phone. `open` starts a server, and opens its page. */
export function atEachWidth(declare: (open: Open, isPhone: boolean) => void) {
  if (!CHROMIUM)
    console.warn(
      'SKIPPED: the browser tests, because no Chromium is on PATH and MUSTER_TEST_CHROMIUM is not set.',
    );
  let browser: Browser;
  // Playwright itself turns off the browser's own background requests.
  const args = ['--disable-gpu', '--disable-quic'];
  beforeAll(async () => {
    if (CHROMIUM) browser = await chromium.launch({ executablePath: CHROMIUM, args });
  });
  afterAll(() => browser?.close());

  describe.runIf(CHROMIUM).each(Object.entries(WIDTHS))('on a %s', { timeout: 120_000 }, (_, width) => {
    declare(async (box, at = '', flags = []) => {
      const server = await serveIn(box, flags);
      const another = (address: string) => openTab(browser, width, server.url, address);
      return { ...(await another(at)), server, another };
    }, width === WIDTHS.phone);
  });
}
