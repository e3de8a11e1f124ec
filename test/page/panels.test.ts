import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { atEachWidth, HOSTILE } from './browser.ts';

const PANEL = `
kind: panel
name: jury
members: [quick, slow]
agents:
  - { name: quick, instruction: Be quick. }
  - { name: slow, instruction: Be slow. }
`;

const CALLS = [
  'storefront,checkout',
  'checkout,payments',
  'payments,ledger',
  'ledger,ledger-database',
  'storefront,search',
];
const LOG = [1, 2, 3]
  .map((second) => `2030-05-06T10:00:0${second}Z ERROR [ledger] write failed: no space left\n`)
  .join('');

atEachWidth((open, isPhone) => {
  test('a panel reads a dropped file, shows its members live, leads to the evidence, and answers a follow-up', async () => {
    const box = sandbox({ 'agents/jury.yaml': PANEL });
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const finding = { label: HOSTILE, description: 'No room.', confidence: 0.9, severity: 'high' };
    const model = await box.model(async ({ system }) => {
      if (system.includes("a panel's report")) return 'The disk is the cause.';
      if (system.includes('Be slow.')) return released.then(() => ({ status: 400, text: 'Out of order' }));
      return { json: { findings: [{ ...finding, signals: ['sig_001'], quote: 'disk is füll' }] } };
    });
    const { page, button, region, field, sees, audit } = await open(box, '#/run/jury');

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([`started\nthe disk is füll\n${'x'.repeat(200)}\n`], 'app.log'));
      return transfer;
    });
    await page.getByText('Drop files or a folder here').dispatchEvent('drop', { dataTransfer });
    await sees('app.log');
    await button('Run the panel').dblclick({ delay: 100 });
    await sees('1 of 2 members done');
    expect(await region('Members').innerText()).toMatch(/quick\s+1 finding.*slow\s+running/s);
    release();
    await sees('Out of order');

    await page.locator('summary', { hasText: HOSTILE }).click();
    await sees('app.log:2');
    expect(await page.locator('mark').innerText()).toBe('the disk is füll');
    await audit('panel');

    await field('Message').fill('What is the cause?');
    await button('Ask').click();
    await sees('The disk is the cause.');
    expect(model.requests).toHaveLength(3);
    expect(JSON.stringify(model.requests[2].body.messages)).toMatch(/No room\..*app\.log.*What is the cause/);
    await page.reload();
    await sees('The disk is the cause.');
    await sees('No room.');
    await audit('follow-up');
  });

  test("an incident's graph can be read, here and in its downloaded report", async () => {
    const box = sandbox({
      'case/dependencies.csv': `caller,callee\n${CALLS.join('\n')}\n`,
      'case/app.log': LOG,
    });
    const { run_id } = (await box.muster(['run', 'incident-agent', '-f', 'case', '--json'])).json;
    const { page, button, sees, audit } = await open(box, `#/history/${run_id}`);
    await sees('Who calls whom');

    const readable = async () => {
      const graph = page.locator('.graph');
      const name = graph.locator(isPhone ? 'li' : 'text', { hasText: 'ledger-database' });
      expect((await name.boundingBox())!.height).toBeGreaterThanOrEqual(12);
      if (isPhone) expect(await graph.innerText()).toContain('storefront → checkout, search');
    };
    await readable();
    await audit('incident');

    await button('Report').click();
    const [download] = await Promise.all([page.waitForEvent('download'), button('HTML').click()]);
    expect(download.suggestedFilename()).toBe(`report-${run_id}.html`);
    const report = readFileSync(await download.path(), 'utf8');
    await box.muster(['runs', 'show', 'last', '--report', 'saved.html']);
    expect(report).toBe(box.read('saved.html'));
    await page.goto('about:blank');
    await page.setContent(report);
    await readable();
  });
});
