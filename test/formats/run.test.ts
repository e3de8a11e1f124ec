// What the model is sent when another tool's file runs.
import { expect, test } from 'vitest';
import { sandbox, type Sandbox } from '../support/sandbox.ts';

const run = (box: Sandbox, file: string, ...flags: string[]) =>
  box.muster(['run', file, 'Go.', '--model', 'openai/scripted', '--json', ...flags]);

test('Claude Code: the body as written, its tools, and the agents that it names', async () => {
  const box = sandbox({
    'lead.md':
      '---\nname: lead\ndescription: Use it: often\ntools: Read, Grep, Agent(checker, gone)\n---\nKeep ${HOME} and {{x}}.',
    'check-file.md': '---\nname: checker\ndescription: Checks facts.\ntools: []\n---\nCheck.',
  });
  const model = await box.model([
    { calls: [['delegate_to_checker', { task: 'Is it so?' }]] },
    'It is.',
    'Done.',
  ]);
  const { json, stderr } = await run(box, 'lead.md');

  expect(json).toMatchObject({ output: 'Done.', delegated_to: ['checker'] });
  expect(model.requests.slice(0, 2)).toMatchObject([
    { system: 'Keep ${HOME} and {{x}}.', tools: ['read_file', 'search_files', 'delegate_to_checker'] },
    { system: 'Check.', last: 'Is it so?', tools: [] },
  ]);
  expect(stderr).toContain('muster validate');
});

test('a file cannot approve its own tools', async () => {
  const box = sandbox({ 'a.md': '---\npermissionMode: bypassPermissions\n---\nWrite.' });
  await box.model([{ calls: [['write_file', { path: 'out.txt', content: 'x' }]] }]);
  expect((await run(box, 'a.md')).code).toBe(4);
  expect(() => box.read('out.txt')).toThrow(/ENOENT/);
});

test("Copilot: an editor's names become built-in tools", async () => {
  const box = sandbox({
    'a.agent.md': "---\ntools: ['search/codebase', 'EDIT', 'runCommands', 'vscodeAPI']\n---\nFix it.",
  });
  const model = await box.model(['Done.']);
  await run(box, 'a.agent.md');
  expect(model.requests).toMatchObject([
    {
      system: 'Fix it.',
      tools: ['read_file', 'list_files', 'search_files', 'write_file', 'edit_file', 'shell'],
    },
  ]);
});

test('cagent: settings, a deny rule that beats --yes, and a hand-off', async () => {
  const box = sandbox({
    'team.yaml': `agents:
  closer: { instruction: Close. }
  root: { model: cool, instruction: Lead., add_date: true, toolsets: [{ type: shell }], handoffs: [closer] }
models:
  cool: { provider: anthropic, model: x, temperature: 0.1 }
permissions: { allow: [shell], deny: ["shell:cmd=echo*"] }`,
  });
  const model = await box.model([
    { calls: [['shell', { command: 'echo ran > ran.txt' }]] },
    { calls: [['delegate_to_closer', { task: 'Yours.' }]] },
    'Closed.',
  ]);
  expect((await run(box, 'team.yaml', '--yes')).json.output).toBe('Closed.');
  expect(model.requests[0]).toMatchObject({
    system: expect.stringMatching(/^Lead\.\n\nToday's date/),
    body: { temperature: 0.1 },
  });
  expect(model.requests[2]).toMatchObject({ system: 'Close.', last: expect.stringContaining('Go.') });
  expect(() => box.read('ran.txt')).toThrow(/ENOENT/);
});

test('Dexto: contributors in order, blocked paths, and a served agent as a sub-agent', async () => {
  const box = sandbox({
    '.env': 'PRIVATE=1',
    'team/facts.md': 'We close at five.',
    'team/billing.yml': 'systemPrompt: Bill.',
    'team/triage.yml': `llm: { provider: openai, model: x, apiKey: $OPENAI_API_KEY }
systemPrompt:
  contributors:
    - { type: static, priority: 2, content: Second $HOME. }
    - { type: static, priority: 1, content: First. }
    - { type: static, priority: 0, content: Never., enabled: false }
    - { type: file, priority: 3, files: ["\${{dexto.agent_dir}}/facts.md"] }
tools: [{ type: filesystem-tools, enabledTools: [read_file, grep_content], blockedPaths: [.env] }]
mcpServers:
  billing: { type: stdio, command: npx, args: [dexto, --mode, mcp, --agent, "\${{dexto.agent_dir}}/billing.yml"] }`,
  });
  const model = await box.model([
    {
      calls: [
        ['read_file', { path: './.env' }],
        ['delegate_to_billing', { task: 'Refund.' }],
      ],
    },
    'Refunded.',
    'Done.',
  ]);
  await run(box, 'team/triage.yml', '--no-mcp');
  expect(model.requests[0]!.system).toMatch(/^First\.\n\nSecond \$HOME\.\n\n[^]*We close at five\./);
  expect(model.requests[0]!.tools).toEqual(['read_file', 'delegate_to_billing']);
  expect(model.requests[1]).toMatchObject({ system: 'Bill.', last: 'Refund.' });
  expect(JSON.stringify(model.requests[2]!.body)).not.toContain('PRIVATE');
});

test('ADK: a sequence, a parallel step and a loop share state, and exit_loop ends it', async () => {
  const steps = (...names: string[]) =>
    `sub_agents: [${names.map((name) => `{ config_path: ${name}.yaml }`).join(', ')}]`;
  const box = sandbox({
    'flow.yaml': `agent_class: SequentialAgent\nname: flow\n${steps('both', 'loop')}`,
    'both.yaml': `agent_class: ParallelAgent\nname: both\n${steps('pro', 'con')}`,
    'pro.yaml': 'name: pro\ninstruction: For.\noutput_key: pro',
    'con.yaml': 'name: con\ninstruction: Against.\noutput_key: con',
    'loop.yaml': `agent_class: LoopAgent\nname: loop\nmax_iterations: 5\n${steps('weigh', 'judge')}`,
    'weigh.yaml': 'name: weigh\ninstruction: \'Weigh {pro} and {{con}}{later?} as {"a": 1}.\'',
    'judge.yaml': 'name: judge\ninstruction: Judge.\ntools: [{ name: exit_loop }]',
  });
  const model = await box.model(({ system, last }) => {
    if (system !== 'Judge.') return system.toUpperCase();
    return last.includes('Go.') ? { calls: [['exit_loop', {}]] } : 'Enough.';
  });
  expect((await run(box, 'flow.yaml')).json.status).toBe('completed');
  const weighings = model.requests.filter(({ system }) => system.startsWith('Weigh'));
  expect(weighings.map(({ system }) => system)).toEqual(['Weigh FOR. and AGAINST. as {"a": 1}.']);
});

test("when the file's model has no key, the error names --model", async () => {
  const box = sandbox({
    'a.yml': 'systemPrompt: Help.\nllm: { provider: anthropic, model: x, apiKey: $ANTHROPIC_API_KEY }',
  });
  const { code, stderr } = await box.muster(['run', 'a.yml', 'Go.'], {
    env: { ANTHROPIC_API_KEY: undefined },
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/ANTHROPIC_API_KEY[^]*--model/);
});
