import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { describe, onTestFinished } from 'vitest';
import { databaseScenarios, SHOP } from '../support/database-scenarios.ts';
import { sandbox } from '../support/sandbox.ts';

/** A superuser's URL on a server that the tests may fill. `.ci/run` starts one. */
const SERVER = process.env.MUSTER_TEST_POSTGRES;
if (!SERVER) console.warn('SKIPPED: the PostgreSQL tests, because MUSTER_TEST_POSTGRES is not set.');

async function execute(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

async function open() {
  const name = `shop_${randomUUID().slice(0, 8)}`;
  const url = new URL(name, SERVER).href;
  await execute(SERVER!, `CREATE DATABASE ${name}`);
  onTestFinished(() => execute(SERVER!, `DROP DATABASE ${name} WITH (FORCE)`));
  await execute(url, `${SHOP} CREATE SEQUENCE tickets`);
  const box = sandbox();
  box.env.DATABASE_URL = url;
  return { box, args: [] };
}

describe.runIf(SERVER)('on PostgreSQL', () => {
  databaseScenarios(open, (file) => [
    `COPY items TO '${file}'`,
    'WITH gone AS (DELETE FROM items RETURNING *) SELECT * FROM gone',
    'SELECT * INTO copy FROM items',
    "SELECT set_config('transaction_read_only', 'off', false)",
    "SELECT nextval('tickets')",
    "SELECT pg_read_file('PG_VERSION')",
  ]);
});
