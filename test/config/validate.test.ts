import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const CLEAN = 'name: greeter\nversion: "1.0"\ninstruction: |\n  Say “olé”.\n  Twice.\n';

test('a file as people save it reads like the clean one', async () => {
  const files = {
    'clean.yaml': CLEAN,
    'bom.yaml': `\uFEFF${CLEAN}`,
    'crlf.yaml': CLEAN.replaceAll('\n', '\r\n'),
    'notepad.yaml': Buffer.from(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'marked.yaml': `---\n${CLEAN}---\n`,
    'LOUD.YML': CLEAN,
    'number.yaml': CLEAN.replace('"1.0"', '1.0'),
    'bare.yaml': `${CLEAN}tools:\n`,
    'tabs.json': JSON.stringify(
      { name: 'greeter', version: '1.0', instruction: 'Say “olé”.\nTwice.\n' },
      null,
      '\t',
    ),
  };
  const { code, json } = await sandbox(files).muster(['validate', '--json', ...Object.keys(files)]);
  expect(code).toBe(0);
  expect(json).toHaveLength(Object.keys(files).length);
  for (const { file, ...verdict } of json) {
    const agent = { name: 'greeter', version: '1.0', instruction: 'Say “olé”.\nTwice.\n' };
    expect(verdict, file).toEqual({ valid: true, format: 'muster', agent, diagnostics: [] });
  }
});

test('a person sees the place, an excerpt and the fix, and one broken file does not hide the others', async () => {
  const box = sandbox({ 'bad.yaml': 'name: a\ninstructions: Help.\n', 'good.yaml': CLEAN });
  const { code, stdout } = await box.muster(['validate', 'bad.yaml', 'good.yaml']);
  expect(code).toBe(2);
  expect(stdout).toBe(`bad.yaml:2:1: error: Unknown key \`instructions\`.
  2 | instructions: Help.
    | ^
  Did you mean \`instruction\`?
bad.yaml: invalid (1 error)
good.yaml: valid
`);
});

test('a broken sub-agent is named with the chain that led to it', async () => {
  const box = sandbox({
    'top.yaml': 'name: top\ninstruction: x\nsub_agents: [{ name: mid, agent: ./mid.yaml }]',
    'mid.yaml': 'name: mid\ninstruction: x\nsub_agents: [{ name: low, agent: ./low.yaml }]',
    'low.yaml': '',
  });
  const [verdict] = (await box.muster(['validate', 'top.yaml', '--json'])).json;
  expect(verdict).toMatchObject({ valid: false, diagnostics: [{ file: box.path('low.yaml'), line: 1 }] });
  expect(verdict.diagnostics[0].message).toContain('top.yaml → mid.yaml → low.yaml');
});

test('an unset variable is a warning, and a key in the file is not printed', async () => {
  const box = sandbox({
    'a.yaml': `${CLEAN}model: { name: openai/x, api_key: hunter2hunter2 }\nmcp_servers:\n  s: { url: "\${UNSET_URL}" }`,
  });
  const { code, json, stdout } = await box.muster(['validate', 'a.yaml', '--json']);
  expect(code).toBe(0);
  expect(json[0].diagnostics).toMatchObject([{ severity: 'warning', line: 8 }]);
  expect(stdout).not.toContain('hunter2');
});

test('a tool library is known by its name or its content', async () => {
  const box = sandbox({
    'tool_library.yaml': 'tools:\n  a: { descripton: x, module: ./a.js }',
    'more.json': '{ "tools": { "b": { "description": "x", "module": "./b.js" } } }',
  });
  const { json } = await box.muster(['validate', 'tool_library.yaml', 'more.json', '--json']);
  expect(json).toMatchObject([
    { valid: false, diagnostics: [{ line: 2, hint: 'Did you mean `description`?' }] },
    { valid: true, tools: ['b'] },
  ]);
});

test('an agent that is not there exits 3, and keeps its entry', async () => {
  const { code, json } = await sandbox({ 'a.yaml': CLEAN }).muster([
    'validate',
    'gone.yaml',
    'a.yaml',
    '--json',
  ]);
  expect(code).toBe(3);
  expect(json).toMatchObject([{ valid: false, error: { code: 'agent_file_not_found' } }, { valid: true }]);
});
