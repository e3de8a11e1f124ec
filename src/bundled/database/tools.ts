import type { JsonSchema } from '../../core/json.ts';
import type { BuiltinTool } from '../../core/tool.ts';

const DATABASE = {
  type: 'string',
  description: "A SQLite file's path, when it is not attached or there are several.",
};

function takesSql(description: string): JsonSchema {
  const sql = { type: 'string', minLength: 1, maxLength: 20_000, description };
  return { type: 'object', properties: { sql, database: DATABASE }, required: ['sql'] };
}

export const DATABASE_TOOLS: BuiltinTool[] = [
  {
    name: 'describe_database',
    description: "Lists a SQLite or PostgreSQL database's tables, columns and keys.",
    parameters: { type: 'object', properties: { input: { type: 'string' }, database: DATABASE } },
    readOnly: true,
    load: async () => (await import('./run.ts')).describeDatabase,
  },
  {
    name: 'query_database',
    description: 'Runs one SELECT on the database, and gives at most 200 rows. It cannot change anything.',
    parameters: takesSql('One SELECT statement, which may start with WITH.'),
    readOnly: true,
    load: async () => (await import('./run.ts')).queryDatabase,
  },
  {
    name: 'change_database',
    description: 'Runs SQL that changes the database, in one transaction. The user is asked first.',
    parameters: takesSql('The statements, without BEGIN or COMMIT.'),
    readOnly: false,
    load: async () => (await import('./run.ts')).changeDatabase,
  },
];
