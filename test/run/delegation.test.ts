import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import type { SeenRequest } from '../support/scripted-model.ts';

const agent = (name: string, more = '') => `name: ${name}\ninstruction: You are ${name}.\n${more}`;
const sayWho = ({ system }: SeenRequest) => system;

describe('sub-agents', () => {
  const files = {
    'agents/front/agent.yaml': agent(
      'front',
      `sub_agents:
  - { name: money, agent: ./money.yaml, description: Handles charges., when: { field: subject, contains: Invoice } }
  - { name: rest }`,
    ),
    'agents/front/money.yaml': agent('money'),
    'agents/rest.yaml': agent('rest', 'description: Handles the rest.'),
  };

  test('a rule that matches costs no model call, gives the whole input, and says why', async () => {
    const box = sandbox(files);
    const model = await box.model([sayWho]);
    const run = await box.muster(['run', 'front', '--json'], { input: 'Subject: my INVOICE\n\nHelp' });
    expect(run.json).toMatchObject({ output: 'You are money.', delegated_to: ['money'] });
    expect(run.stderr).toBe('→ money (subject contains "Invoice")\n');
    expect(model.requests[0].last).toBe('Subject: my INVOICE\n\nHelp');
  });

  test('a literal rule that matches does not even look for the embedder', async () => {
    const topical = files['agents/front/agent.yaml'].replace(
      'name: rest',
      'name: rest, when: { about: travel }',
    );
    const box = sandbox({ ...files, 'agents/front/agent.yaml': topical });
    await box.model(sayWho);
    const stderrFor = async (input: string) => (await box.muster(['run', 'front'], { input })).stderr;
    expect(await stderrFor('Subject: Invoice')).not.toContain('by meaning');
    expect(await stderrFor('Subject: Flights')).toContain('Nothing is matched by meaning');
  });

  test('a rule finds the subject of a mail that is too large for a prompt', async () => {
    const input = `Subject: Invoice\n\n${'QUJD\n'.repeat(500_000)}`;
    const box = sandbox({ ...files, 'agents/front/money.yaml': agent('money', 'tools: [read_file]') });
    await box.model([sayWho]);
    expect((await box.muster(['run', 'front', '--json'], { input })).json.delegated_to).toEqual(['money']);
  });

  test('with no match the model sees each as a tool, and delegates', async () => {
    const box = sandbox(files);
    const model = await box.model([{ calls: [['delegate_to_rest', { task: 'Greet' }]] }, sayWho, 'Done.']);
    const { json } = await box.muster(['run', 'front', 'Subject: Hi\n\nMy invoice is fine', '--json']);
    expect(json).toMatchObject({ output: 'Done.', delegated_to: ['rest'] });
    expect(model.requests.map(({ last }) => last).slice(1)).toEqual(['Greet', 'You are rest.']);
    expect(model.requests[0].body.tools[1].function.description).toContain('Handles the rest.');
  });

  test('a hand-off gives the sub-agent the last word', async () => {
    const box = sandbox({ ...files, 'a.yaml': agent('a', 'sub_agents: [{ name: rest, handoff: true }]') });
    const model = await box.model([{ calls: [['delegate_to_rest', { task: 'Take over' }]] }, sayWho]);
    expect((await box.muster(['run', './a.yaml', 'The question'])).stdout).toBe('You are rest.\n');
    expect(model.requests[1].last).toMatch(/^The question[\s\S]*Take over/);
  });

  test("a provider's refusal in a sub-agent fails the run", async () => {
    const box = sandbox(files);
    await box.model([
      { calls: [['delegate_to_rest', { task: 'x' }]] },
      { status: 400, text: 'Unsupported: top_k' },
    ]);
    expect(await box.muster(['run', 'front', 'Hi'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('top_k'),
    });
  });

  test.each([
    ['missing', {}, /not found: .*c\.yaml \(reached by a\.yaml → b\.yaml → .*c\.yaml\)/],
    [
      'broken',
      { 'c.yaml': 'name: c\ninstructions: x' },
      /c\.yaml:2:1: .*\(reached by a\.yaml → b\.yaml → c\.yaml\)/,
    ],
  ])('a %s file is named with the chain that led to it', async (_, more, message) => {
    const leadsTo = (name: string) => `sub_agents: [{ name: ${name}, agent: ./${name}.yaml }]`;
    const box = sandbox({ 'a.yaml': agent('a', leadsTo('b')), 'b.yaml': agent('b', leadsTo('c')), ...more });
    expect((await box.muster(['run', 'a.yaml', 'go'])).stderr).toMatch(message);
  });

  test('files beside an agent are the same from any folder', async () => {
    const box = sandbox({
      'team/a.yaml': 'name: a\ninstruction: Read ./notes.md.\ntools: [read_file]\nfiles: [./rules.txt]',
      'team/notes.md': 'own notes',
      'team/rules.txt': 'own rules',
      'other/notes.md': 'a stranger',
    });
    const model = await box.model([{ calls: [['read_file', { path: './notes.md' }]] }, 'ok']);
    await box.muster(['run', '../team/a.yaml', 'go'], { cwd: box.path('other') });
    expect(model.requests[1]).toMatchObject({
      system: expect.stringContaining('own rules'),
      last: expect.stringContaining('own notes'),
    });
  });

  test("an agent run from outside its project keeps that project's tools", async () => {
    const box = sandbox({
      'team/agents/a/agent.yaml': agent('a', 'tools: [lookup]'),
      'team/tool_library.yaml': 'tools: { lookup: { description: Finds., command: [node] } }',
    });
    const model = await box.model(['ok']);
    await box.muster(['run', 'team/agents/a', 'go']);
    expect(model.requests[0].tools).toEqual(['lookup']);
  });

  test("what is dropped from another tool's file is told, also when it is a sub-agent", async () => {
    const box = sandbox({
      'a.yaml': agent('a', 'sub_agents: [{ name: b, agent: ./b.md }]'),
      'b.md': '---\nname: b\ndescription: B.\ntools: NotebookMagic\n---\nYou are b.',
    });
    await box.model(['ok']);
    const { stderr } = await box.muster(['run', 'a.yaml', 'go']);
    expect(stderr).toMatch(/^Read the claude format: 1 setting dropped.*validate b\.md`\.\n$/);
  });

  test('an unset variable stops the run, naming it and its field', async () => {
    const box = sandbox({
      'a.yaml': agent('a', 'mcp_servers: { crm: { command: node, env: { T: "${CRM_PASS}" } } }'),
    });
    await box.model([]);
    const run = await box.muster(['run', 'a.yaml', 'go']);
    expect(run).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/CRM_PASS.*mcp_servers\.crm\.env\.T/),
    });
  });
});

describe('limits hold for the whole tree', () => {
  const twice = () => ({
    calls: [1, 2].map((): [string, object] => ['delegate_to_self', { task: 'again' }]),
    usage: [90, 10] as [number, number],
  });

  test.each([
    ['{ steps: 7 }', '7 steps', 7],
    ['{ tokens: 300 }', '300 tokens', 3],
    ['{}', '50 steps', 50],
  ])('an agent that delegates to itself twice each turn, with limits %s', async (limits, reached, calls) => {
    const box = sandbox({
      'agents/self.yaml': agent('self', `sub_agents: [{ name: self }]\nlimits: ${limits}`),
    });
    const model = await box.model(twice);
    const { json } = await box.muster(['run', 'self', 'go', '--json']);
    expect(json.error).toMatchObject({ code: 'limit_reached', message: expect.stringContaining(reached) });
    // Tokens are known only when a call ends, so calls under way may pass that limit.
    expect(model.requests.length).toBeGreaterThanOrEqual(calls);
    expect(model.requests.length).toBeLessThanOrEqual(reached.endsWith('tokens') ? calls + 2 : calls);
  });

  test('at the depth limit the model is told, and answers itself', async () => {
    const box = sandbox({
      'agents/self.yaml': agent('self', 'sub_agents: [{ name: self }]\nlimits: { depth: 1 }'),
    });
    const once = { calls: [['delegate_to_self', { task: 'again' }]] as [string, object][] };
    const model = await box.model([once, once, 'inner', 'outer']);
    expect((await box.muster(['run', 'self', 'go'])).stdout).toBe('outer\n');
    expect(model.requests[2].last).toContain('depth limit');
  });

  test("the root's time limit cancels a sub-agent's call", async () => {
    const box = sandbox({
      'agents/a.yaml': agent('a', 'sub_agents: [{ name: b, when: otherwise }]\nlimits: { seconds: 1 }'),
      'agents/b.yaml': agent('b', 'limits: { seconds: 600 }'),
    });
    await box.model(() => ({ hang: true }));
    expect((await box.muster(['run', 'a', 'go', '--json'])).json.error.message).toBe(
      'a reached its limit of 1 seconds.',
    );
  });

  test('a panel that contains itself is refused', async () => {
    const box = sandbox({ 'agents/p.yaml': 'kind: panel\nname: p\nmembers: [p]' });
    expect(await box.muster(['run', 'p', 'go'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('p → p'),
    });
  });
});

describe('a sequence', () => {
  const sequence = (more: string) =>
    sandbox({
      'agents/s.yaml': `kind: sequence\nname: s\nsteps: [write, check]\n${more}`,
      'agents/write.yaml': agent('write', 'output_key: draft'),
      'agents/check.yaml':
        'name: check\ninstruction: Check {draft}, not {other}.\nreads: [draft]\ntools: [exit_loop]',
    });

  test('shows each step the earlier answers, and repeats until the text appears', async () => {
    const box = sequence('repeat: 5\nuntil: APPROVED');
    const model = await box.model(['one', 'too short', 'two', 'APPROVED']);
    expect((await box.muster(['run', 's', 'A poem'])).stdout).toBe('APPROVED\n');
    expect(model.requests[3].system).toBe('Check two, not {other}.');
    expect(model.requests[3].last).toMatch(/^A poem[\s\S]*one[\s\S]*too short[\s\S]*two/);
  });

  test('stops at its limit, and says that it did not get there', async () => {
    const box = sequence('repeat: 2\nuntil: APPROVED');
    await box.model(['1', '2', '3', '4']);
    expect(await box.muster(['run', 's', 'go'])).toMatchObject({
      stdout: '4\n',
      stderr: expect.stringContaining('all its rounds'),
    });
  });

  test('ends when a step calls exit_loop', async () => {
    const box = sequence('repeat: 5');
    await box.model(['one', { calls: [['exit_loop', {}]] }, 'Good.']);
    expect((await box.muster(['run', 's', 'go'])).stdout).toBe('Good.\n');
  });
});
