import { expect, test } from 'vitest';
import { AGENTS, serveIn } from '../server/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually, receiver, shop } from '../unattended/support.ts';
import { atEachWidth } from './browser.ts';

const TWO_STEPS = {
  'agents/pair.yaml': `kind: sequence
name: pair
steps: [first, second]
agents:
  - { name: first, instruction: Begin. }
  - { name: second, instruction: End. }
`,
};

atEachWidth((open) => {
  test('calls from any run wait in one place, are counted on every screen, and say what they would do', async () => {
    const { box, paid } = await shop({ ...AGENTS, 'plan.txt': 'one\ntwo\n' });
    const { page, button, link, field, sees, audit } = await open(box, '#/agents');
    await box.muster(['run', 'refunds', 'refund a-1 900']);
    await link('Approvals 1').waitFor();
    await box.model([{ calls: [['write_file', { path: 'plan.txt', content: 'one\nthree\n' }]] }]);
    await box.muster(['run', 'writer', 'Change the plan']);
    await link('Approvals 2').click();

    await sees('refunds wants to call refund_order. Refunds an order. It runs ./refund.mjs.');
    await sees('It replaces the file plan.txt.');
    expect(await page.getByRole('group', { name: 'What would change' }).innerText()).toMatch(
      / one\s+-two\s+\+three/,
    );
    await audit('approvals');
    await button('Approve').first().click();
    await link('Approvals 1').waitFor();
    await eventually(() => expect(paid()).toEqual(['a-1 900']));

    await link('Change the plan').click();
    await sees('Waiting for approval');
    await field('If you decline, tell it why').fill('Not today');
    await button('Decline').click();
    await sees('tool write_file declined: Not today');
    await sees(/^Completed/);
    await link('Approvals').waitFor();
    expect(box.read('plan.txt')).toBe('one\ntwo\n');
    expect((await box.muster(['runs', 'show', 'last'])).stdout).toMatch(/write_file.*declined/);
  });

  test('the list follows the terminal, is filtered and searched, and stops a run that another process has', async () => {
    const box = sandbox(AGENTS);
    await box.model(({ last }) =>
      last === 'Wait' ? { hang: true } : last === 'Break' ? { status: 400, text: 'No' } : 'Marmalade',
    );
    const { page, button, field, sees, audit } = await open(box, '#/history');
    const shown = (previews: string[]) =>
      expect.poll(() => page.locator('.preview').allInnerTexts(), { timeout: 20_000 }).toEqual(previews);
    await sees('No runs yet');
    await box.muster(['run', 'echo', 'Breakfast']);
    await box.muster(['run', 'writer', 'Break']);
    const terminal = box.muster(['run', 'echo', 'Wait']);
    await shown(['Wait', 'Break', 'Breakfast']);
    await audit('history');

    await field('Search').fill('marmal');
    await shown(['Breakfast']);
    await field('Search').fill('break');
    await field('Agent').selectOption('writer');
    await page.reload();
    await shown(['Break']);
    await field('Status').selectOption('Running');
    await sees('No run matches');
    await field('Search').clear();
    await field('Agent').selectOption('All agents');
    await shown(['Wait']);

    await page.locator('.run-row').click();
    await button('Stop').click();
    await sees(/^Stopped/);
    expect((await terminal).code).toBe(130);
  });

  test('a shutdown leaves a run interrupted; resumed, it shows each attempt, alike under Run and History', async () => {
    const box = sandbox(TWO_STEPS);
    const model = await box.model([
      'Begun.',
      { hang: true },
      { status: 400, text: 'Out of order' },
      'Ended.',
    ]);
    const { page, server, button, field, region, sees, audit, another } = await open(box, '#/run/pair', [
      '--grace',
      '0',
    ]);
    await field('Message').fill('Go');
    await button('Send').click();
    await eventually(() => expect(model.requests).toHaveLength(2));
    await server.stop();
    await sees(/^Interrupted/);
    const [run] = (await box.muster(['runs', '--json'])).json;
    expect(run.status).toBe('interrupted');

    await serveIn(box, ['--port', new URL(server.url).port]);
    const other = await another(`#/history/${run.run_id}`);
    await other.sees(/^Interrupted/);
    await other.audit('interrupted');
    await button('Resume').click();
    await sees('Out of order');
    await other.sees('Out of order');
    await box.muster(['runs', 'resume', 'last']);
    await sees('Ended.');
    await other.sees(/^Completed/);

    await page.reload();
    await sees('Attempt 3');
    const attempts = await region('Timeline')
      .getByRole('list')
      .evaluateAll((lists) =>
        lists.map((list) =>
          Array.from(
            list.querySelectorAll('.step-name'),
            (step) => `${step.querySelector('strong')!.textContent} ${step.querySelector('svg')!.ariaLabel}`,
          ),
        ),
      );
    expect(attempts).toEqual([
      ['pair stopped', 'first done', 'openai/scripted done', 'second stopped', 'openai/scripted stopped'],
      ['pair failed', 'second failed', 'openai/scripted failed'],
      ['pair done', 'second done', 'openai/scripted done'],
    ]);
    await audit('attempts');
    await other.page.reload();
    await other.sees('Attempt 3');
    expect(await other.page.locator('main').innerText()).toBe(await page.locator('main').innerText());
  });

  test('a call that a kill cut off is asked about before it is repeated', async () => {
    const { box, paid } = await shop();
    const terminal = box.muster(['run', 'refunds', 'refund slow 5', '--yes']);
    await eventually(() => expect(paid()).toHaveLength(1));
    const { page, button, sees, audit } = await open(box, '#/history');
    await page.locator('.run-row').click();
    await sees('Working');
    terminal.child.kill('SIGKILL');
    await sees(/^Interrupted/);
    await button('Resume').click();
    await sees('may have had its effect');
    await audit('in-doubt');
    await button('Go on without it').click();
    await sees(/^Completed/);
    expect(paid()).toHaveLength(1);
  });

  test('a delivery that failed is counted, shown with its reason, and sent again', async () => {
    const desk = await receiver();
    desk.statuses.push(410);
    const triggers = `triggers:
  orders:
    agent: refunds
    webhook: { scheme: bearer, secret: "\${HOOK_TOKEN}" }
    deliver: [{ url: "${desk.url}" }]
`;
    const { box } = await shop({ 'triggers.yaml': triggers });
    box.env.HOOK_TOKEN = 'a-token-for-this-test';
    const { server, button, link, sees, audit } = await open(box, '#/agents', [
      '--triggers',
      'triggers.yaml',
    ]);
    await server.post('/triggers/orders', 'Hello', { authorization: `Bearer ${box.env.HOOK_TOKEN}` });
    await link('History 2').click();
    await link('Triggers 2').click();
    await sees('given up');
    await sees(/410/);
    await audit('triggers');
    await button('Send again').click();
    await sees('Every result has arrived');
    await link('History').first().waitFor();
    expect(desk.received).toHaveLength(2);
  });

  test('a conversation follows another tab and keeps what is typed, though its file gives another name', async () => {
    const box = sandbox({ 'agents/desk.yaml': 'name: reception\ninstruction: Help.\n' });
    await box.model(({ last }) => `Heard ${last}`);
    const { page, field, link, button, sees, another } = await open(box, '#/run/desk');
    await field('Message').fill('one');
    await button('Send').click();
    await sees('Heard one');
    await field('Message').fill('Half a thought');
    const other = await another(new URL(page.url()).hash);
    await other.field('Message').fill('two');
    await other.button('Send').click();
    await sees('Heard two');

    await link('Its runs').click();
    await page.getByRole('link', { name: /one/ }).click();
    await sees('Heard two');
    expect(await field('Message').inputValue()).toBe('Half a thought');
  });

  test('a card shows the file as it is now', async () => {
    const box = sandbox({ 'agents/pen.yaml': 'name: pen\ninstruction: Write.\ntools: [write_file]\n' });
    await box.model([{ calls: [['write_file', { path: 'a.txt', content: 'New\n' }]] }]);
    await box.muster(['run', 'pen', 'Write it.']);
    const { sees } = await open(box, '#/approvals');
    await sees('It creates the file');
    box.write({ 'a.txt': 'My work\n' });
    await sees('-My work');
  });
});
