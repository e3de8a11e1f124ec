import { expect, test } from 'vitest';
import { table } from './columns.ts';

test('columns line up on the screen when characters are wide or combine', () => {
  const rows = [
    ['請求', 'a'],
    ['e\u0301', 'b'],
    ['abcde', 'c'],
  ];
  expect(table(rows)).toBe('請求   a\ne\u0301      b\nabcde  c');
});
