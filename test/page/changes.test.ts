import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answering } from '../plastes/answers.ts';
import { sandbox } from '../support/sandbox.ts';
import { DESK } from '../teach/tickets.ts';
import { guardedServer } from '../tools/oauth-servers.ts';
import { atEachWidth } from './browser.ts';

const FILE = 'agents/scribe.yaml';
const SCRIBE = `name: scribe
description: Takes notes.
instruction: |
  1. Write it down.
tests:
  - { input: Hello, expect: { contains: Noted } }
`;
const NEATLY = { CHANGE_KIND: 'replace', REWRITE: '1: Write it down neatly.' };
const CLERK = {
  'agents/clerk.yaml': 'name: clerk\ninstruction: Look orders up.\ntools: [lookup_order]\n',
  'tool_library.yaml': `tools:
  lookup_order:
    description: Looks an order up.
    parameters: { type: object, properties: { id: { type: string } }, required: [id] }
    status: needs_review
`,
  'lookup.mjs': 'console.log(`Order ${process.argv[2]} has shipped.`);',
};

atEachWidth((open) => {
  test('a sentence becomes a diff, which is not applied over a file that has changed meanwhile', async () => {
    const box = sandbox({ [FILE]: SCRIBE });
    await box.model(answering(NEATLY, () => 'Noted.'));
    const { button, field, region, sees, audit } = await open(box, '#/agents/scribe');
    await field('What should be different').fill('write neatly');
    await button('Show the diff').click();
    await sees('+  1. Write it down neatly.');
    expect(box.read(FILE)).toBe(SCRIBE);
    await audit('proposal');

    box.write({ [FILE]: `# Edited by hand\n${SCRIBE}` });
    await button('Apply').click();
    await sees('changed while the edit was being worked out');
    expect(box.read(FILE)).not.toContain('neatly');
    await button('Show the diff').click();
    await button('Apply').click();
    await sees(/^Changed\./);
    await region('Files').getByText('neatly').waitFor();
    expect(box.read(FILE)).toMatch(/^# Edited by hand[^]*neatly/);
    await button('Run its tests').click();
    await region('Tests').getByText('1 of 1 passed').waitFor();
    await audit('agent');
  });

  test('a broken file is mended in its YAML, with diagnostics in place, and merged with a change on disk', async () => {
    const box = sandbox({ [FILE]: SCRIBE.replace('instruction:', 'instructions:') });
    const { page, button, field, link, sees, audit } = await open(box, '#/run/scribe');
    await link('Edit its files').click();
    await button('Line 3').waitFor();
    await field('scribe.yaml').fill(`${SCRIBE}tools: [read_fiel]\n`);
    await sees('Did you mean read_file?');
    expect(await page.locator('.editor .error').textContent()).toBe('tools: [read_fiel]');
    await button('Save').click();
    await sees('It has an error, so it was not saved.');
    await audit('editor');

    await field('scribe.yaml').fill(`${SCRIBE}tools: [read_file]\n`);
    await page.reload();
    await sees('Not saved');
    const onDisk = box.read(FILE).replace('Takes notes.', 'Keeps minutes.');
    box.write({ [FILE]: onDisk });
    await button('Save').click();
    await sees('This file has changed on disk');
    expect(box.read(FILE)).toBe(onDisk);
    await audit('overtaken');
    await button('Merge that change into mine').click();
    await button('Save').click();
    await sees(/^Saved$/);
    expect(box.read(FILE)).toBe(`${SCRIBE.replace('Takes notes.', 'Keeps minutes.')}tools: [read_file]\n`);
  });

  test('an agent is renamed, also where it is used, then deleted and brought back', async () => {
    const box = sandbox({
      [FILE]: SCRIBE,
      'agents/boss.yaml': 'name: boss\ninstruction: Lead.\nsub_agents: [{ name: scribe }]\n',
    });
    const { button, field, region, sees, audit } = await open(box, '#/agents/scribe');
    await field('Name').fill('boss');
    await button('Rename').click();
    await sees('There is already an agent boss.');
    await field('Name').fill('minutes');
    await button('Rename').click();
    await region('Files').getByText('name: minutes').waitFor();
    expect((await box.muster(['validate', 'boss'])).code).toBe(0);

    await button('Delete').click();
    await sees('boss cannot run without minutes.');
    await button('Delete it anyway').click();
    await sees('Deleted minutes.');
    await region('Deleted').waitFor();
    expect(existsSync(box.path('agents/minutes.yaml'))).toBe(false);
    await audit('deleted');
    await button('Undo: minutes').click();
    await region('Manage').waitFor();
    expect(box.read('agents/minutes.yaml')).toBe(SCRIBE.replace('scribe', 'minutes'));
  });

  test('a flagged tool is bound, tried and approved, and its agent then calls it', async () => {
    const box = sandbox(CLERK);
    await box.model([{ calls: [['lookup_order', { id: '9' }]] }, ({ last }) => last]);
    const { page, button, field, link, sees, go, audit } = await open(box, '#/run/clerk');
    await link('Set up tools').click();
    await field('Bind it to').selectOption('A command');
    await audit('tools');
    await field('Command').fill('node ./absent.mjs {id}');
    await button('Bind').click();
    await field('id').fill('7');
    await button('Try it, for real').click();
    await sees('It failed');

    await page.getByText('Bind it another way').click();
    await field('Bind it to').selectOption('A command');
    await field('Command').fill('node ./lookup.mjs {id}');
    await button('Bind').click();
    await sees('node ./lookup.mjs {id}');
    await button('Try it, for real').click();
    await sees('Order 7 has shipped.');
    expect(box.read('tool_library.yaml')).toContain('needs_review');
    await page.getByRole('checkbox').check();
    await audit('tool-tried');
    await button('Approve').click();
    await sees(/^ready$/);

    await go('#/run/clerk');
    await field('Message').fill('Where is order 9?');
    await button('Send').click();
    await page.locator('.prose', { hasText: 'Order 9 has shipped.' }).waitFor();
  });

  test('a route is corrected from its run, and the message then goes the right way', async () => {
    const box = sandbox(DESK);
    await box.model(({ system }) => /You are \w+/.exec(system)![0]);
    const { page, button, field, sees, audit } = await open(box, '#/run/desk');
    await field('Message').fill('I was charged twice');
    await button('Send').click();
    await sees('You are general');
    await button('Wrong route?').click();
    await field('desk should have sent it to').selectOption('billing-agent');
    await button('Correct it').click();
    await sees('This message now goes to billing-agent');
    await audit('correction');
    await button('Send it again').click();
    await sees('You are billing');

    await field('Message').fill('A lawsuit is coming');
    await button('Send').click();
    await sees('You are legal');
    const last = page.locator('article').last();
    await last.getByRole('button', { name: 'Wrong route?' }).click();
    await last.getByRole('combobox').selectOption('billing-agent');
    await last.getByRole('button', { name: 'Correct it' }).click();
    await sees('a literal rule comes before every example');
    await last.getByRole('link', { name: 'Edit its files' }).waitFor();
  });

  test('a server that wants a login gets one from the page, and the run is resumed', async () => {
    const crm = await guardedServer();
    const box = sandbox({
      'agents/desk.yaml': `name: desk\ninstruction: Help.\nmcp_servers: { crm: { url: "${crm.url}" } }\n`,
    });
    await box.model(({ tools }) => `I have ${tools.join()}.`);
    const { page, button, field, sees, audit } = await open(box, '#/run/desk');
    await field('Message').fill('Hello');
    await button('Send').click();
    await button('Log in').click();
    const address = await page.getByRole('link', { name: 'Go on at' }).getAttribute('href');
    await audit('login');
    await fetch(address!);
    await sees('Logged in.');
    await button('Resume').click();
    await sees(/I have crm.*whoami/);
  });
});
