import { existsSync, readFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { agentYaml } from '../resolver/packages.ts';
import { withRegistry } from '../resolver/support.ts';
import { answering, ROUTER, ROUTER_REQUEST } from '../plastes/answers.ts';
import { sandbox } from '../support/sandbox.ts';
import { CHROMIUM, HOSTILE, launch, openPage } from './browser.ts';

if (!CHROMIUM) {
  console.warn(
    'SKIPPED: the browser tests, because no Chromium is on PATH and MUSTER_TEST_CHROMIUM is not set.',
  );
}

const SCRIBE = { 'agents/scribe.yaml': 'name: scribe\ninstruction: Write.\ntools: [write_file]\n' };
const PANEL = `
kind: panel
name: jury
members: [quick, slow]
agents:
  - { name: quick, instruction: Be quick. }
  - { name: slow, instruction: Be slow. }
`;

describe.runIf(CHROMIUM)('in a browser', { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launch()));
  afterAll(() => browser?.close());

  test('by keyboard, a request and an answer become an agent that can be tried', async () => {
    const box = sandbox();
    const answers = {
      ...ROUTER,
      CLARIFY: 'Which departments are there?',
      ACTIONS: 'ring_bell: Rings the bell.',
    };
    const model = await box.model(answering(answers, ['Refunded.']));
    const { page, headers, button, region, sees, focused, enter } = await openPage(browser, box);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);

    await sees('Create an agent');
    for (const key of ['Tab', 'Enter', 'Tab']) await page.keyboard.press(key);
    expect(await focused()).toBe('Request');
    await enter('Make me an agent.');
    await sees('Which departments are there?');
    await enter(`${ROUTER_REQUEST} Ring the bell.`);

    await sees('3 of 4 passed');
    expect(model.requests.at(-1)!.last).toContain('Ring the bell.');
    expect(await focused()).toBe('support-ticket-router');
    expect(await region('Structure').innerText()).toMatch(/billing-agent\s+subject contains "Billing"/);
    expect(await region('Assumptions').innerText()).toContain('The sub-agents use the tools');
    await sees('Flagged for review: ring_bell');

    await page.reload();
    await button('billing_agent.yaml').click();
    const written = box.read('agents/support-ticket-router/billing_agent.yaml');
    expect(await region('Files').locator('pre').textContent()).toBe(written);
    await page.getByLabel('Message').fill('Subject: Billing error');
    await button('Send').click();
    await sees('Refunded.');
    await sees('route billing-agent');
  });

  test('a chat asks before a tool writes, keeps hostile text as text, and is in the history', async () => {
    const box = sandbox(SCRIBE);
    const links = '[run](javascript:alert(3)) [site](https://example.com/) ![pixel](/planted)';
    const model = await box.model([
      { calls: [['write_file', { path: 'no.txt', content: HOSTILE }]] },
      { calls: [['write_file', { path: 'yes.txt', content: 'Yes.' }]] },
      `**Saved** &amp; done: ${HOSTILE}\n\n${links}\n\n${HOSTILE}`,
      { hang: true },
    ]);
    const { page, button, link, region, sees, focused, enter } = await openPage(browser, box, {
      at: '#/run/scribe',
    });

    await page.getByLabel('Message').focus();
    await enter(`Save ${HOSTILE}`);
    await sees('no.txt');
    expect(await focused()).toBe('Approval needed');
    // An Enter that was meant for the message must decide nothing.
    for (const key of ['Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
    await sees('not approved');
    await page.reload();
    await sees('yes.txt');
    await button('Approve').click();
    await sees('Completed');
    expect([existsSync(box.path('no.txt')), box.read('yes.txt')]).toEqual([false, 'Yes.']);

    const answer = page.locator('.prose');
    expect(await answer.innerText()).toContain(`Saved & done: ${HOSTILE}`);
    expect(await answer.locator('strong').innerText()).toBe('Saved');
    expect(await answer.locator('a').getAttribute('href')).toBe('https://example.com/');
    expect(await page.locator('main :is(img, script)').count()).toBe(0);

    await enter('And again');
    await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBe(4);
    expect(JSON.stringify(model.requests[3].body.messages)).toContain('**Saved**');
    await button('Stop').click();
    await sees('Cancelled');
    await model.requests[3].closed;

    await link('History').click();
    await page.getByRole('link', { name: `Save ${HOSTILE}` }).click();
    await page.getByText('tool write_file').click();
    await sees('"path": "yes.txt"');
    expect(await region('Timeline').getByText('model openai/scripted').count()).toBe(3);
    await page.goBack();
    await page.goBack();
    await sees('Cancelled');
    await sees('Saved & done');
  });

  test('on a phone, a panel reads a dropped file, shows its members live, and leads to the evidence', async () => {
    const box = sandbox({ 'agents/jury.yaml': PANEL });
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const finding = { label: HOSTILE, description: 'No room.', confidence: 0.9, severity: 'high' };
    await box.model(async ({ system }) => {
      if (system.includes('Be slow.')) return released.then(() => ({ status: 400, text: 'Out of order' }));
      return { json: { findings: [{ ...finding, signals: ['sig_001'], quote: 'disk is füll' }] } };
    });
    const options = { at: '#/run/jury', width: 360 };
    const { page, button, region, sees, overflows } = await openPage(browser, box, options);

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
    expect(await overflows()).toBe(false);
  });

  test('agents are searched, installed, and updated after their diff is shown', async () => {
    const box = await withRegistry();
    await box.release('ledger', '1.0.0', {
      'agent.yaml': agentYaml('ledger').replace('Helps.', `"${HOSTILE}"`),
    });
    const { page, button, link, region, sees } = await openPage(browser, box, { at: '#/agents' });

    await page.getByLabel('Search agents').fill('ledger');
    await sees('No agent here matches');
    await page.reload();
    await button('Install ledger').click();
    await region('Ready to run').getByText(HOSTILE).waitFor();
    await sees(/^1 agent$/);

    await box.release('ledger', '1.1.0');
    await button('Check for updates').click();
    await sees('+instruction: Rules of 1.1.0.');
    box.edit('ledger/agent.yaml', 'Rules of 1.0.0', 'My rules');
    await button('Update: ledger').click();
    await sees('clashes with your edits');
    await sees(/My rules.*Rules of 1\.1\.0/s);
    expect(readFileSync(box.installed('ledger/agent.yaml'), 'utf8')).toContain('My rules');
    await button('Take theirs: ledger').click();
    await sees(/^updated$/);
    await link('ledger').click();
    await region('Files').getByText('Rules of 1.1.0.').waitFor();
  });

  test('it asks for the token, and says what is off, empty, missing or out of reach', async () => {
    const box = sandbox(SCRIBE);
    box.env.MUSTER_TOKEN = 'a-token-for-this-test';
    const options = { args: ['scribe', '--max-body', '1'], tolerated: /^Failed to load resource/ };
    const { page, server, button, link, sees, focused, enter } = await openPage(browser, box, options);

    await sees('This server needs a token');
    await enter('a guess');
    await sees('That is not the token');
    await page.getByLabel('Token').clear();
    await enter(box.env.MUSTER_TOKEN);
    await link('scribe').click();

    const big = { name: 'big.bin', mimeType: 'text/plain', buffer: Buffer.alloc(1024 ** 2) };
    await page.locator('input[type=file]').first().setInputFiles(big);
    await button('Send').click();
    await sees('The files come to 1 MiB, and this server takes 0.75 MiB.');
    await link('Create').click();
    await sees('This server serves a fixed set of agents');
    expect(await focused()).toBe('Create an agent');
    await link('History').click();
    await sees('No runs yet');
    await page.evaluate(() => (location.hash = '#/history/absent'));
    await sees('There is no such run.');

    server.child.kill('SIGKILL');
    await server;
    await button('Try again').click();
    await sees('The server cannot be reached.');
  });
});
