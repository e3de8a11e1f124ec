import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAgentFile } from './agent-file.ts';
import { agentToYaml } from './write.ts';

test('an agent is written as a person would write it', () => {
  const yaml = agentToYaml({
    metadata: { created_by: 'plastes' },
    sub_agents: [{ name: 'billing', when: { field: 'subject', contains: 'No' } }],
    tools: ['read_file', 'shell'],
    instruction: '1. Read.\n2. Route.\n',
    name: 'router',
  });
  expect(yaml).toBe(`format: 1
name: router
instruction: |
  1. Read.
  2. Route.
tools: [read_file, shell]
sub_agents:
  - name: billing
    when: {field: subject, contains: "No"}
metadata:
  created_by: plastes
`);
});

test('any text reads back as it was written', async () => {
  const awkward = fc.constantFrom(
    '\n',
    ' ',
    '\t',
    '\r',
    '#',
    ': ',
    '“',
    '”',
    '"',
    '---',
    '```',
    '<<<<<<< ',
    '\u00a0',
    '\0',
    '1.0',
    'é',
    '<<',
    '${A}',
    '\u2028',
  );
  const text = fc.array(fc.oneof(awkward, fc.string({ maxLength: 4 }))).map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(
      text.filter((value) => /\S/.test(value)),
      async (value) => {
        const config = {
          format: 1 as const,
          name: 'a',
          instruction: value,
          tools: [value],
          metadata: { [value]: value },
        };
        expect((await parseAgentFile(agentToYaml(config), 'a.yaml')).config).toEqual(config);
      },
    ),
    { seed: 1, numRuns: 600 },
  );
});
