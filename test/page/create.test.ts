import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  answering,
  NOTE_TAKER,
  NOTES_REQUEST,
  questionOf,
  ROUTER,
  ROUTER_REQUEST,
  TONE_REQUEST,
  TONE_ROUTER,
} from '../plastes/answers.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually } from '../unattended/support.ts';
import { atEachWidth } from './browser.ts';

atEachWidth((open) => {
  test('by keyboard, a request and an answer become an agent that can be tried', async () => {
    const box = sandbox();
    const answers = {
      ...ROUTER,
      CLARIFY: 'Which departments are there?',
      ACTIONS: 'ring_bell: Rings the bell.',
    };
    const model = await box.model(answering(answers, ['Refunded.']));
    const { page, headers, button, region, sees, focused, enter, audit } = await open(box);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);

    await sees('Create an agent');
    await audit('create');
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
    await audit('created');
  });

  test('a made-up name that is taken gives a free one, and the choice to replace', async () => {
    const box = sandbox({ 'agents/note-taker.yaml': 'name: note-taker\ninstruction: The old way.\n' });
    await box.model(answering(NOTE_TAKER, () => 'Noted.'));
    const { button, field, link, region, sees, audit } = await open(box);
    await field('Request').fill(NOTES_REQUEST);
    await button('Create').click();
    await sees('There is already an agent note-taker, so this one is note-taker-2.');
    await audit('name-taken');
    expect(box.read('agents/note-taker.yaml')).toContain('The old way.');

    await button('Replace note-taker').click();
    await region('Manage').waitFor();
    expect(readdirSync(box.path('agents'))).toEqual(['note-taker']);
    expect(box.read('agents/note-taker/agent.yaml')).toMatch(/^name: note-taker$[^]*Summarise the meeting/m);

    await link('Replace').click();
    await sees('Replace note-taker');
    await field('Request').fill(`${NOTES_REQUEST} briefly`);
    await button('Create').click();
    await button('Replace note-taker').click();
    await region('Manage').waitFor();
    expect(box.read('agents/note-taker/agent.yaml')).toContain('briefly');
    expect((await box.muster(['agents', 'restore', '--json'])).json).toHaveLength(2);
  });

  test('an answer that does not settle a question can be changed, and so can the request', async () => {
    const box = sandbox();
    await box.model(
      answering({ ...ROUTER, RECIPIENTS: 'none', CLARIFY: 'Which teams are there?' }, () => 'Done.'),
    );
    const { page, button, field, sees, audit } = await open(box);
    await field('Request').fill('Route our tickets');
    await button('Create').click();
    const answer = page.getByRole('form', { name: 'Questions' }).getByRole('textbox');
    await answer.fill('no idea');
    await button('Answer').click();
    await sees('That answer did not settle it.');
    expect(await answer.first().inputValue()).toBe('no idea');
    await audit('questions');

    await answer.first().clear();
    await field('Request').fill(ROUTER_REQUEST);
    await button('Answer').click();
    await sees(/\d of \d passed/);
    expect(box.read('agents/support-ticket-router/agent.yaml')).not.toMatch(/no idea|Route our tickets/);
  });

  test('a creation that is stopped leaves nothing, even once its files are being tried', async () => {
    const box = sandbox();
    const model = await box.model(
      answering({ ...TONE_ROUTER, ACTIONS: 'ring_bell: Rings the bell.' }, () => ({ hang: true })),
    );
    const { button, field, sees, audit } = await open(box);
    await field('Request').fill(`${TONE_REQUEST} Ring the bell.`);
    await button('Create').click();
    await eventually(() => expect(model.requests.some((request) => !questionOf(request))).toBe(true));
    expect(existsSync(box.path('tool_library.yaml'))).toBe(true);
    await button('Stop').click();
    await sees('Stopped. Nothing was written.');
    await eventually(() => expect(readdirSync(box.dir)).toEqual([]));
    await audit('stopped-creation');
  });

  test('after a failure, Try again takes the request as it now stands', async () => {
    const box = sandbox();
    const script = answering(ROUTER, () => 'Done.') as (request: object) => string;
    await box.model((request) =>
      request.last.includes('poems') ? { status: 400, text: 'Out of order' } : script(request),
    );
    const { button, field, sees, audit } = await open(box);
    await field('Request').fill('Write poems about the sea');
    await button('Create').click();
    await sees('Out of order');
    await audit('failed-creation');
    await field('Request').fill(ROUTER_REQUEST);
    await button('Try again').click();
    await sees(/\d of \d passed/);
    expect(readdirSync(box.path('agents'))).toEqual(['support-ticket-router']);
  });
});
