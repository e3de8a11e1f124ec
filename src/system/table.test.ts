import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openTable, type TableOptions } from './table.ts';

async function read(text: string, options?: TableOptions) {
  const table = await openTable({ name: 'cases.csv', bytes: [Buffer.from(text)] }, options);
  const rows = [];
  for await (const batch of table.rows) rows.push(...batch);
  return { columns: table.columns, cells: rows.map((row) => row.cells), lines: rows.map((row) => row.line) };
}

const isHeader = (columns: string[]) => columns.includes('input');

test.each([
  ['commas', 'id,input\n1,"a, b"\n2,c\n'],
  ['semicolons', 'id;input\r\n1;a, b\r\n2;c'],
  ['tabs', 'id\tinput\n1\ta, b\n\n2\tc\n\t\n'],
  ['a sep= line', 'sep=|\nid|input\n1|a, b\n2|c\n'],
  ['title rows', 'Cases for March\n\nid,input\n1,"a, b"\n2,c\n'],
  ['spaces', 'id , input \n1, "a, b" \n  \n2, c\n'],
  ['a code fence', '```csv\nid,input\n1,"a, b"\n2,c\n```\n'],
])('reads a table with %s', async (_, text) => {
  const table = {
    columns: ['id', 'input'],
    cells: [
      ['1', 'a, b'],
      ['2', 'c'],
    ],
  };
  expect(await read(text)).toMatchObject(table);
  expect(await read(text, { isHeader })).toMatchObject(table);
});

test('keeps commas and stray quotes in a table of one column', async () => {
  const { cells } = await read('input\nhello, you\na 5" disk\n"Hi" she said\n"x, y"\n', { isHeader });
  expect(cells.flat()).toEqual(['hello, you', 'a 5" disk', '"Hi" she said', 'x, y']);
});

test('numbers rows by the line that they start on, and names an unclosed quote', async () => {
  expect((await read('id,input\n1,"a\n\nb"\n2,c\n')).lines).toEqual([2, 5]);
  await expect(read('id,input\n1,a\n2,"b\n3,c\n')).rejects.toThrow('opens on line 3 of cases.csv');
});

test('gives back any cells that were written in quotes', async () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '"', ',', ';', '\n', ' ', '`'), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(cell, cell)), async (rows) => {
      const lines = rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join(','));
      expect((await read(['id,input', ...lines].join('\n'), { isHeader })).cells).toEqual(rows);
    }),
    { seed: 1 },
  );
});
