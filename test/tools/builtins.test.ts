import { existsSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtinTools } from '../../src/tools/builtin/builtins.ts';
import { sandbox } from '../support/sandbox.ts';
import { toolsOf } from './support.ts';

const tools = builtinTools().map(({ name }) => name);

async function open(files = {}) {
  const box = sandbox(files);
  const { call } = await toolsOf(box, { tools });
  return { box, call, text: async (tool: string, args = {}) => (await call(tool, args)).text };
}

describe('files', () => {
  test('nothing outside the working folder is read, listed, searched or written, by any path or link', async () => {
    const { box, call, text } = await open({ '../outside/private.txt': 'classified', 'inside.txt': 'open' });
    symlinkSync(box.path('../outside'), box.path('door'));
    symlinkSync(box.path('../outside/private.txt'), box.path('window'));
    symlinkSync(box.path('../outside/new.txt'), box.path('dangling'));
    symlinkSync(box.path('../outside/new'), box.path('dangling-folder'));
    symlinkSync('inside.txt', box.path('shortcut'));

    const paths = [
      '../outside/private.txt',
      box.path('../outside/private.txt'),
      'door/private.txt',
      'window',
    ];
    for (const path of [
      ...paths,
      'door',
      'door/new.txt',
      'dangling',
      'dangling-folder/a/b.txt',
      '../project-2/x',
    ]) {
      for (const tool of [
        'read_file',
        'list_files',
        'search_files',
        'write_file',
        'edit_file',
        'read_email',
      ]) {
        const result = await call(tool, { path, pattern: 'c', content: 'x', old_text: 'c', new_text: 'x' });
        expect(result, `${tool} ${path}`).toEqual({
          isError: true,
          text: expect.stringContaining('outside the working folder'),
        });
      }
    }
    expect(await text('search_files', { pattern: 'classified' })).toBe('No line matches.');
    expect(await text('read_file', { path: 'shortcut' })).toBe('open');
    expect(box.read('../outside/private.txt')).toBe('classified');
    expect(['new.txt', 'new'].some((name) => existsSync(box.path(`../outside/${name}`)))).toBe(false);
  });

  test("an agent's own file and an attachment are read wherever they are, and not written", async () => {
    const box = sandbox({
      '../agent/notes.md': 'its own',
      'notes.md': 'a namesake',
      '../logs/a.log': 'attached',
    });
    const { call } = await toolsOf(
      box,
      { tools, instruction: 'Read ./notes.md first.' },
      { file: '../agent/agent.yaml' },
    );
    expect(await call('read_file', { path: './notes.md' })).toEqual({ text: 'its own' });
    expect(await call('read_file', { path: 'notes.md' })).toEqual({ text: 'its own' });
    expect(await call('write_file', { path: './notes.md', content: '' })).toMatchObject({ isError: true });

    const attachments = [{ name: '../logs', path: box.path('../logs') }];
    expect(await call('search_files', { path: '../logs', pattern: 'att' }, { attachments })).toEqual({
      text: '../logs/a.log:1: attached',
    });
    expect(await call('write_file', { path: '../logs/a.log', content: '' }, { attachments })).toMatchObject({
      isError: true,
    });
  });

  test('a long file is read a page at a time, and a binary one is refused', async () => {
    const lines = Array.from({ length: 9000 }, (_, index) => `line ${index + 1}`);
    const { text } = await open({
      'long.txt': lines.join('\r\n'),
      'picture.png': new Uint8Array([137, 80, 0, 0, 0]),
    });
    const first = (await text('read_file', { path: 'long.txt' })).split('\n');
    const offset = Number(/Read on with offset (\d+)/.exec(first.pop()!)![1]);
    expect([...first, ...(await text('read_file', { path: 'long.txt', offset })).split('\n')]).toEqual(lines);
    expect(await text('read_file', { path: 'picture.png' })).toBe('picture.png is not a text file.');
  });

  test('edits made at once all land, literally, and keep the line ends', async () => {
    const { box, call, text } = await open();
    await call('write_file', { path: 'new/a.txt', content: '\uFEFFone\r\ntwo\r\nthree three\r\n' });
    const edit = (old_text: string, new_text: string, replace_all = false) =>
      text('edit_file', { path: 'new/a.txt', old_text, new_text, replace_all });
    expect(await edit('three', '3')).toContain('occurs 2 times');
    expect(await edit('four', '4')).toContain('does not occur');
    await Promise.all([edit('one\ntwo', '$&\n2'), edit('three', '3', true)]);
    expect(box.read('new/a.txt')).toBe('\uFEFF$&\r\n2\r\n3 3\r\n');
  });

  test('lists and searches by glob, and gives up on a pattern that would never end', async () => {
    const files = {
      'src/a.ts': 'Needle',
      'src/b.md': 'needle',
      'node_modules/c.ts': 'needle',
      'slow.txt': `${'a'.repeat(60)}!`,
    };
    const { text } = await open(files);
    expect(await text('list_files')).toBe('agent.yaml\nnode_modules/\nslow.txt\nsrc/');
    expect(await text('list_files', { pattern: '*.ts' })).toBe('src/a.ts');
    expect(await text('search_files', { pattern: 'needle', glob: 'src/**/*.ts', ignore_case: true })).toBe(
      'src/a.ts:1: Needle',
    );
    expect(await text('search_files', { pattern: '(' })).toContain('Invalid regular expression');
    expect(await text('search_files', { pattern: '^(a+)+$' })).toContain('takes too long');
  });
});

test('the shell gives output and failures', async () => {
  const { call } = await open();
  expect(await call('shell', { command: 'echo one&& echo two' })).toEqual({ text: 'one\ntwo' });
  expect(await call('shell', { command: 'exit 4' })).toEqual({
    isError: true,
    text: 'The command exited with code 4.',
  });
});

describe('email', () => {
  const EML = [
    'From: =?utf-8?Q?Ren=C3=A9?= <rene@example.com>',
    'To: help@example.com',
    'Subject: =?utf-8?B?RmFjdHVyZSDigqw=?=',
    ' twice',
    'Content-Type: text/html; charset=iso-8859-1',
    '',
    '<style>p {}</style><p>Pay\xE9 <b>twice</b></p>',
  ].join('\r\n');

  test('an .eml file is decoded, whether named or attached', async () => {
    const { box, call } = await open({ 'a.eml': Buffer.from(EML, 'latin1') });
    expect((await call('read_email', { path: 'a.eml' })).data).toMatchObject({
      from: 'René <rene@example.com>',
      to: ['help@example.com'],
      subject: 'Facture € twice',
      body: 'Payé twice',
    });
    const attachments = [{ name: 'a.eml', path: box.path('a.eml') }];
    expect(await call('read_email_subject', {}, { attachments })).toEqual({ text: 'Facture € twice' });
  });

  test.each([
    ['Subject: Café\nCharged twice.', 'Café', 'Charged twice.'],
    ['Please look at this:\n\nsubject: Café\r\n\r\nCharged twice.', 'Café', 'Charged twice.'],
    ['Hello: I was charged twice.', '', 'Hello: I was charged twice.'],
  ])('a pasted one is read: %j', async (pasted, subject, body) => {
    const { call } = await open();
    expect((await call('read_email', { text: pasted })).data).toMatchObject({ subject, body });
  });
});
