import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Embed } from '../../core/model.ts';
import { openWorkspace } from '../../system/workspace.ts';
import { libraryTool } from '../library/tool-index.ts';
import { searchTools } from './search.ts';
import { wordsOf } from './word-rank.ts';

const tools = Object.entries({
  ...Object.fromEntries(
    ['title', 'author', 'shelf', 'cover', 'loan', 'review'].map((part) => [
      `create_book_${part}`,
      `Creates the ${part} of a library book.`,
    ]),
  ),
  deleteBook: 'Deletes a library book.',
  getBook: 'Retrieves a library book.',
  ring_bell: 'Rings the bell.',
  forecast: 'Tells the weather.',
}).map(([name, description]) => libraryTool(name, { description }, ''));

const search = (text: string, limit = 3, embed?: Embed) =>
  searchTools(openWorkspace(), tools, text, { limit, embed });
const names = async (...args: Parameters<typeof search>) =>
  (await search(...args)).map(({ tool }) => tool.name);

test('words are found in any spelling of a name, and in any script', () => {
  expect(wordsOf('getUserByID')).toEqual(expect.arrayContaining(wordsOf('users id')));
  expect(wordsOf('Cafés')).toEqual(wordsOf('cafe'));
  expect(wordsOf('查询订单')).toEqual(expect.arrayContaining(wordsOf('订单')));
});

test('a verb finds the tools of its action, and an exact name comes first', async () => {
  expect(await names('remove the books', 1)).toEqual(['deleteBook']);
  expect(await names('fetch a book', 1)).toEqual(['getBook']);
  expect(await names('create_book_loan', 1)).toEqual(['create_book_loan']);
});

test('each step of a request gets a tool before any gets all its variants', async () => {
  expect(await names('Create a library book with a title, then use the bell')).toEqual(
    expect.arrayContaining(['create_book_title', 'ring_bell']),
  );
});

test('meaning finds what shares no word', async () => {
  const embed: Embed = async (texts) =>
    texts.map((text) => Float32Array.from(/weather|rain/.test(text) ? [1, 0] : [0, 1]));
  expect(await names('will it rain')).toEqual([]);
  expect(await names('will it rain', 1, embed)).toEqual(['forecast']);
});

test('scores fall from at most 1, and a smaller limit gives the start of a larger one', async () => {
  const text = fc.string({
    unit: fc.constantFrom('book ', 'create ', 'bell', ', ', ' and ', 'shelf ', '(', 'the '),
  });
  const property = fc.asyncProperty(text, async (request) => {
    const all = await search(request, 20);
    const scores = all.map(({ score }) => score);
    expect(scores).toEqual(scores.toSorted((a, b) => b - a).filter((score) => score > 0 && score <= 1));
    expect(await search(request, 2)).toEqual(all.slice(0, 2));
  });
  await fc.assert(property, { seed: 1 });
});
