import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serveIn } from '../server/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually } from '../unattended/support.ts';
import { atEachWidth, HOSTILE } from './browser.ts';

const SCRIBE = { 'agents/scribe.yaml': 'name: scribe\ninstruction: Write.\ntools: [write_file]\n' };
const TRANSLATOR = `name: translator
inputs:
  language: { description: The language to write in }
  tone: { options: [formal, friendly], default: formal }
  brief: { type: boolean, required: false }
  glossary: { type: file, required: false }
instruction: "Into {language}, {tone}, brief {brief}: {glossary}"
`;
const file = (name: string, content: string | Buffer) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(content),
});

atEachWidth((open) => {
  test('a chat asks before a tool writes, keeps hostile text as text, and is in the history', async () => {
    const box = sandbox(SCRIBE);
    const links = '[run](javascript:alert(3)) [site](https://example.com/) ![pixel](/planted)';
    const model = await box.model([
      { calls: [['write_file', { path: 'no.txt', content: HOSTILE }]] },
      { calls: [['write_file', { path: 'yes.txt', content: 'Yes.' }]] },
      `**Saved** &amp; done: ${HOSTILE}\n\n${links}\n\n${HOSTILE}`,
      { hang: true },
    ]);
    const { page, button, link, region, sees, focused, enter, audit } = await open(box, '#/run/scribe');

    await page.getByLabel('Message').focus();
    await enter(`Save ${HOSTILE}`);
    await sees('no.txt');
    expect(await focused()).toBe('Approval needed');
    // An Enter that was meant for the message must decide nothing.
    await page.keyboard.press('Enter');
    await sees('It creates the file no.txt.');
    await audit('chat-approval');
    await button('Decline').press('Enter');
    await sees('declined');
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
    await sees(/^Stopped/);
    await model.requests[3].closed;

    await link('History').click();
    await page.getByRole('link', { name: `Save ${HOSTILE}` }).click();
    await region('Timeline').getByText('tool write_file declined').waitFor();
    await page.getByText('tool write_file').last().click();
    await sees('"path": "yes.txt"');
    expect(await region('Timeline').getByText('model openai/scripted').count()).toBe(3);
    await audit('timeline');
    await page.goBack();
    await page.goBack();
    await sees(/^Stopped/);
    await sees('Saved & done');
  });

  test('a stopped turn stays, marked, and its file is kept for the next, also over a restart', async () => {
    const box = sandbox({ 'agents/reader.yaml': 'name: reader\ninstruction: Read.\ntools: [read_file]\n' });
    const model = await box.model([
      { hang: true },
      'It is blue.',
      { calls: [['read_file', { path: 'big.log' }]] },
      'Found.',
    ]);
    const { page, server, button, field, sees, audit } = await open(box, '#/run/reader');
    const big = `the needle\n${'hay\n'.repeat(600_000)}`;
    await page
      .locator('input[type=file]')
      .first()
      .setInputFiles([file('note.txt', 'The door is blue.'), file('big.log', big)]);
    await field('Message').fill('Read these');
    await button('Send').click();
    await eventually(() => expect(model.requests).toHaveLength(1));
    await button('Stop').click();
    await sees(/^Stopped/);
    await field('Message').fill('What colour is it?');
    await button('Send').click();
    await sees('It is blue.');
    expect(model.requests[1].last).toContain('The door is blue.');

    await server.stop();
    await serveIn(box, ['--port', new URL(server.url).port]);
    await page.reload();
    await sees('It is blue.');
    await sees(/^Stopped/);
    expect(await page.locator('article').first().innerText()).toMatch(/Read these.*note\.txt.*Stopped/s);
    await field('Message').fill('And in the log?');
    await button('Send').click();
    await sees('Found.');
    expect(model.requests[3].last).toContain('the needle');
    await audit('stopped-turn');
  });

  test("an agent's inputs are a form, and hold for the next turn", async () => {
    const box = sandbox({ 'agents/translator.yaml': TRANSLATOR });
    const model = await box.model(['Bonjour', 'Bonsoir']);
    const { page, button, field, sees, audit } = await open(box, '#/run/translator');
    await field('Message').fill('Good morning');
    await button('Send').click();
    expect(await field('language').evaluate((input) => input.matches(':invalid:focus'))).toBe(true);
    await audit('inputs');
    await field('language').fill('French');
    await field('brief (optional)').selectOption('true');
    await field('glossary (optional)').setInputFiles(file('terms.txt', 'morning: matin'));
    await button('Send').click();
    await sees('Bonjour');
    expect(model.requests[0].system).toContain('Into French, formal, brief true: morning: matin');

    await page.reload();
    await sees('Bonjour');
    await page.getByText('Inputs: language').click();
    await field('tone (optional)').selectOption('friendly');
    await field('Message').fill('Good evening');
    await button('Send').click();
    await sees('Bonsoir');
    expect(model.requests[1].system).toContain('Into French, friendly, brief true: morning: matin');
  });

  test('it asks for the token, and says what is off, empty, missing or out of reach', async () => {
    const box = sandbox(SCRIBE);
    box.env.MUSTER_TOKEN = 'a-token-for-this-test';
    const { page, server, button, link, sees, focused, enter, go, audit } = await open(box, '', [
      'scribe',
      '--max-body',
      '1',
    ]);

    await sees('This server needs a token');
    await audit('token');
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
    await go('#/agents/scribe');
    await sees('Structure');
    expect(await page.getByText(/Edit its files|Change it|Delete/).count()).toBe(0);
    await go('#/history/absent');
    await sees('There is no such run.');

    server.run.child.kill('SIGKILL');
    await server.run;
    await button('Try again').click();
    await sees('The server cannot be reached.');
    await sees('The server does not answer.');
    await audit('away');
  });
});
