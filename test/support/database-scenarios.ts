// What database-agent must do on every kind of database.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Sandbox } from './sandbox.ts';

export const SHOP = `
  CREATE TABLE makers (id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE items (id BIGINT PRIMARY KEY, name TEXT, maker INTEGER REFERENCES makers(id));
  INSERT INTO makers VALUES (1, 'Acme');
  INSERT INTO items VALUES (1, 'a;b', 1), (9007199254740993, NULL, 1);`;

const COUNT_TO = (limit: string) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n ${limit})`;

/** `open` makes a fresh `SHOP`, and gives the arguments that name it. `harmful` must all be refused. */
export function databaseScenarios(
  open: () => Promise<{ box: Sandbox; args: string[] }>,
  harmful: (file: string) => string[],
) {
  async function start() {
    const { box, args } = await open();
    let calls: [string, object][] = [];
    const model = await box.model(({ body }) => (body.messages.length === 2 ? { calls } : 'Done.'));
    async function ask(tool: string, statements: string[], ...flags: string[]) {
      calls = statements.map((sql) => [tool, { sql }]);
      const run = await box.muster(['-a', 'database-agent', 'A question', ...args, ...flags]);
      const results: string[] = model.requests
        .at(-1)!
        .body.messages.slice(3)
        .map(({ content }: { content: string }) => content);
      return { ...run, results };
    }
    const names = async () =>
      (await ask('query_database', ['SELECT name FROM items ORDER BY id'])).results[0];
    return { box, model, ask, names };
  }
  const UNTOUCHED = '["name"]\n["a;b"]\n[null]\n2 rows.';

  test('a query with a column in the wrong table is told where that column is', async () => {
    const { ask } = await start();
    const { results } = await ask('query_database', [
      'SELECT makers.maker FROM makers',
      'SELECT name FROM items, makers',
      'SELECT colour FROM items',
    ]);
    expect(results).toEqual([
      expect.stringContaining('Write items.maker in its place'),
      expect.stringContaining('Write items.name or makers.name in its place'),
      expect.stringContaining('No table has a column colour'),
    ]);
  });

  test('the model gets the schema and exact values, the user sees the SQL, and rows are capped', async () => {
    const { model, ask } = await start();
    const { results, stderr } = await ask('query_database', [
      "SELECT id FROM items WHERE name IS NULL OR name = 'a;b' ORDER BY id DESC; -- both",
      'SELECT colour FROM items',
      `${COUNT_TO('')} SELECT i FROM n`,
    ]);
    expect(model.requests[0].last).toMatch(/items\(id bigint.*REFERENCES makers\(id\)/i);
    expect(stderr).toContain('ORDER BY id DESC');
    expect(results[0]).toBe('["id"]\n["9007199254740993"]\n["1"]\n2 rows.');
    expect(results[1]).toMatch(/column.*colour/);
    expect(results[2]).toMatch(/\["200"\]\nOnly the first 200 rows are shown/);
  });

  test('a query cannot write, even with --yes', async () => {
    const { box, ask, names } = await start();
    const statements = [
      'DELETE FROM items',
      'SELECT 1; DROP TABLE items',
      'COMMIT; DELETE FROM items',
      ...harmful(box.path('leak')),
    ];
    const { results } = await ask('query_database', statements, '--yes');
    expect(results).toEqual(statements.map(() => expect.stringMatching(/SQLite: |PostgreSQL: /)));
    await ask('query_database', ['SELECT 1); DELETE FROM items; SELECT (1'], '--yes');
    expect([await names(), existsSync(box.path('leak'))]).toEqual([UNTOUCHED, false]);
  });

  test('a query that never ends is stopped', async () => {
    const { box, ask } = await start();
    box.env.MUSTER_SQL_SECONDS = '3';
    const { results } = await ask('query_database', [`${COUNT_TO('WHERE i > 0')} SELECT count(*) FROM n`]);
    expect(results[0]).toMatch(/was stopped at its time limit|timeout/);
  });

  test('a change needs approval, and lands whole or not at all', async () => {
    const { ask, names } = await start();
    expect((await ask('change_database', ['DELETE FROM items'])).code).toBe(4);
    await ask('change_database', ['DELETE FROM items; INSERT INTO nowhere VALUES (1)'], '--yes');
    expect(await names()).toBe(UNTOUCHED);
    expect((await ask('change_database', ['DELETE FROM items'], '--yes')).results).toEqual([
      'Committed: 2 rows changed.',
    ]);
    expect(await names()).toBe('["name"]\n0 rows.');
  });
}
