import { expect, test } from 'vitest';
import { parseToolLibrary } from './tool-library.ts';

const parse = (text: string) => parseToolLibrary(text, 'tool_library.yaml');

test('a broken entry is left out, and the others stay', () => {
  const { tools, brokenTools, diagnostics } = parse(`tools:
  sound: { description: Works., command: [sleep, 5] }
  shell_string: { description: x, command: rm -rf build }
  two_ways: { description: x, command: [a], module: ./a.js }
  bad_schema: { description: x, module: ./a.js, parameters: { properties: { id: string } } }
  twin: { description: x, module: ./a.js }
  twin: { description: y, module: ./b.js }
`);
  expect({ ...tools }).toEqual({ sound: { description: 'Works.', command: ['sleep', '5'] } });
  expect([...brokenTools.keys()].sort()).toEqual(['bad_schema', 'shell_string', 'twin', 'two_ways']);
  expect(diagnostics.map(({ line }) => line)).toEqual([3, 4, 5, 7]);
  expect(diagnostics[0]!.hint).toContain('No shell reads it');
});

test('a tool with no way to run is a warning, unless it awaits review', () => {
  const { diagnostics } = parse(
    'tools:\n  a: { description: x }\n  b: { description: x, status: needs_review }',
  );
  expect(diagnostics).toMatchObject([{ severity: 'warning', line: 2 }]);
});

test.each(['', 'tools:', 'format: 1\ntools: {}'])('%j is a library with no tools', (text) => {
  const { tools, diagnostics } = parse(text);
  expect(tools.constructor).toBeUndefined();
  expect(Object.keys(tools)).toEqual([]);
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('a newer format gives no tools', () => {
  const { tools, diagnostics } = parse('format: 2\ntools:\n  a: { description: x, module: ./a.js }');
  expect(Object.keys(tools)).toEqual([]);
  expect(diagnostics).toMatchObject([{ severity: 'error', hint: expect.stringContaining('Update') }]);
});

test('5,000 tools fit, even when they share an anchor', () => {
  const entries = Array.from(
    { length: 5000 },
    (_, n) => `  t${n}: { description: x, module: m, parameters: *p }`,
  );
  const library = parse(
    `metadata: { p: &p { type: object, required: [id] } }\ntools:\n${entries.join('\n')}`,
  );
  expect(Object.keys(library.tools)).toHaveLength(5000);
  expect(library.locate(['tools', 't4999']).line).toBe(5002);
});
