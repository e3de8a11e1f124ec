import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readToolLibrary } from '../../src/config/tool-library.ts';
import { createToolIndex } from '../../src/tools/library/tool-index.ts';
import { addTools, updateTool } from '../../src/tools/library/edit.ts';
import { sandbox } from '../support/sandbox.ts';
import { library } from './support.ts';

const FILE = 'tool_library.yaml';
const entry = (description: string) => ({ description, command: ['true'] });

describe('looking a tool up', () => {
  test('tries the library beside the agent, the project, the user, then the built-in tools', () => {
    const box = sandbox({
      [`agents/a/${FILE}`]: JSON.stringify({ tools: { one: entry('beside') } }),
      [FILE]: JSON.stringify({ tools: { one: entry('project'), two: entry('project') } }),
      [`../home/${FILE}`]: JSON.stringify({ tools: { two: entry('user'), shell: entry('user') } }),
    });
    const catalog = createToolIndex(box.workspace());
    const found = ['one', 'two', 'shell', 'read_file', 'constructor'].map((name) =>
      catalog.find(name, box.path('agents/a')),
    );
    expect(found.map((tool) => tool?.description)).toEqual([
      'beside',
      'project',
      'user',
      expect.any(String),
      undefined,
    ]);
    expect(catalog.all().filter(({ name }) => name === 'shell')).toMatchObject([{ description: 'user' }]);
  });

  test('a broken entry affects only itself, and a broken file is never taken for an empty one', () => {
    const box = sandbox(library({ good: entry('Good.'), shell: { description: 'Bad.', command: 'ls -l' } }));
    const catalog = createToolIndex(box.workspace());
    expect(catalog.find('good', box.dir)?.ready).toBe(true);
    expect(() => catalog.find('shell', box.dir)).toThrow(/tool_library\.yaml has 1 error/);
    expect(catalog.all().map(({ name }) => name)).not.toContain('shell');
    box.write({ [FILE]: 'tools: [' });
    expect(() => catalog.find('good', box.dir)).toThrow(/tool_library\.yaml has/);
  });

  test('a large library is cached for exactly its content, unless it holds a secret', () => {
    const many = Object.fromEntries(
      Array.from({ length: 200 }, (_, index) => [`t${index}`, entry('word '.repeat(20))]),
    );
    const box = sandbox(library({ ...many, it: entry('first') }));
    const describeIt = () => createToolIndex(box.workspace()).find('it', box.dir)?.description;
    expect(describeIt()).toBe('first');
    const folder = join(box.home, 'cache', 'tool-libraries');
    const copy = join(folder, readdirSync(folder)[0]);
    writeFileSync(copy, readFileSync(copy, 'utf8').replace('first', 'from the cache'));
    expect(describeIt()).toBe('from the cache');
    box.write(library({ ...many, it: entry('later') }));
    expect(describeIt()).toBe('later');
    writeFileSync(copy, '{"cut sh');
    box.write(library({ ...many, it: { ...entry('third'), env: { API_KEY: 'hunter2hunter2' } } }));
    expect(describeIt()).toBe('third');
    expect(readFileSync(copy, 'utf8')).not.toContain('hunter2');
  });
});

describe('editing a library', () => {
  const HAND_WRITTEN = `# Ours.
tools:
    # First.
    old:
        description:   "Old."   # aligned
        command: [node,   old.js]

    draft:
        # Ask the shop.
        description: |
            A draft.
        status: needs_review
metadata: {owner: us}
`;

  test.each(['\n', '\r\n'])('keeps every line that it does not change, with %j line ends', async (end) => {
    const box = sandbox({ [FILE]: HAND_WRITTEN.replaceAll('\n', end) });
    const result = await addTools(box.path(FILE), { old: entry('Other.'), fresh: { description: 'New.' } });
    expect(result).toEqual({ added: ['fresh'] });
    const expected = HAND_WRITTEN.replace('metadata', '    fresh:\n      description: New.\nmetadata');
    expect(box.read(FILE)).toBe(expected.replaceAll('\n', end));

    const changed = await updateTool(box.path(FILE), 'draft', { status: undefined, module: './a.js' });
    expect(changed).toEqual({ description: 'A draft.\n', module: './a.js' });
    expect(box.read(FILE).replaceAll(end, '\n')).toContain(
      HAND_WRITTEN.slice(0, HAND_WRITTEN.indexOf('draft:')),
    );
    expect(box.read(FILE)).toContain('# Ask the shop.');
  });

  test.each([
    '',
    '# note',
    '---\n# note\n',
    '\uFEFFformat: 1 # note',
    'tools: # note\n',
    'tools:\n  # note\nformat: 1',
    '# note\ntools: {}',
    '{"tools": {"a": {"description": "A."}}} # note',
    'tools:\n  a: { description: A. } # note',
    'tools:\n  a:\n    description: A.\n\n  # note\n',
    'tools:\n  a: &base\n    description: A.\n  b: *base # note\n...\n',
    'tools:\n  7:\n    description: A. # note\n',
  ])('adds any text to %j, and changes any entry', async (start) => {
    const box = sandbox();
    const description = fc
      .string({ unit: fc.constantFrom('a', ' ', '\n', ': ', '#', '"', '*x', '\r') })
      .map((text) => `a${text}`);
    const property = fc.asyncProperty(description, async (text) => {
      box.write({ [FILE]: start });
      const before = readToolLibrary(box.path(FILE)).tools;
      await addTools(box.path(FILE), { fresh: entry(text) });
      const expected: Record<string, object> = { ...before, fresh: entry(text) };
      expect({ ...readToolLibrary(box.path(FILE)).tools }).toEqual(expected);
      for (const name of Object.keys(expected).filter((each) => !start.includes(`${each}: &`))) {
        await updateTool(box.path(FILE), name, { read_only: true });
        expected[name] = { ...expected[name], read_only: true };
        expect({ ...readToolLibrary(box.path(FILE)).tools }).toEqual(expected);
      }
      expect(box.read(FILE).includes('# note')).toBe(start !== '');
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  test('a broken library, or a broken addition, leaves the file as it is', async () => {
    const box = sandbox({ [FILE]: 'tools: [' });
    await expect(addTools(box.path(FILE), { a: entry('A.') })).rejects.toMatchObject({
      code: 'invalid_file',
    });
    box.write({ [FILE]: HAND_WRITTEN });
    await expect(addTools(box.path(FILE), { '../a': entry('A.') })).rejects.toThrow('left as it is');
    expect(box.read(FILE)).toBe(HAND_WRITTEN);
  });

  test('a change to an entry that others are copies of is refused, so that it cannot approve them too', async () => {
    const box = sandbox({
      [FILE]: 'tools:\n  a: &base\n    description: A.\n    status: needs_review\n  b: *base\n',
    });
    await expect(updateTool(box.path(FILE), 'a', { status: undefined })).rejects.toThrow('b would change');
  });

  test('eight processes at once lose no entry', async () => {
    const names = Array.from({ length: 8 }, (_, index) => `tool${index}`);
    const box = sandbox(
      Object.fromEntries(names.map((name) => [`${name}.json`, JSON.stringify([{ name }])])),
    );
    const results = await Promise.all(
      names.map((name) => box.muster(['tools', 'add', '--from', `${name}.json`])),
    );
    expect(results.map(({ code }) => code)).toEqual(names.map(() => 0));
    expect(Object.keys(readToolLibrary(box.path(FILE)).tools).sort()).toEqual(names);
  });
});
