// A run with a sub-agent, a panel and tools, killed and resumed. Shared with the benchmark, so it does not
// import the test runner. A reply depends only on its request, so the server can tell a repeated call.
import { setTimeout as sleep } from 'node:timers/promises';
import { startCli, type CliOptions } from '../support/cli.ts';
import { startScriptedModel, type ScriptedReply, type SeenRequest } from '../support/scripted-model.ts';

const MEMBERS = ['m1', 'm2', 'm3'];
const MODEL_DELAY_MS = 25;
const PARAMETERS = '{ type: object, properties: { at: { type: string } } }';

export const KILLED_PROJECT = {
  'boss.yaml': `name: boss
instruction: boss
tools: [note]
sub_agents: [{ name: helper, agent: ./helper.yaml }, { name: panel, agent: ./panel.yaml }]`,
  'helper.yaml': 'name: helper\ninstruction: helper\ntools: [look, note]',
  'panel.yaml': `kind: panel\nname: panel\nquorum: 3\nmembers: [${MEMBERS.map((name) => `./${name}.yaml`).join()}]`,
  ...Object.fromEntries(
    MEMBERS.map((name) => [`${name}.yaml`, `name: ${name}\ninstruction: ${name}\ntools: [look]`]),
  ),
  'tool_library.yaml': `tools:
  look: { description: Looks., parameters: ${PARAMETERS}, read_only: true, http: { method: POST, url: "\${TOOLS_URL}", body: { tool: "{at}" } } }
  note: { description: Notes., parameters: ${PARAMETERS}, http: { method: POST, url: "\${TOOLS_URL}", body: { tool: "{at}" } } }`,
};

/** The call that each agent makes at each step. After the last, it answers. */
const SCRIPTS: Record<string, [string, object][]> = {
  boss: [
    ['note', { at: 'boss note' }],
    ['delegate_to_helper', { task: 'Look.' }],
    ['delegate_to_panel', { task: 'Judge.' }],
  ],
  helper: [
    ['look', { at: 'helper look' }],
    ['note', { at: 'helper note' }],
  ],
  ...Object.fromEntries(MEMBERS.map((name) => [name, [['look', { at: `${name} look` }]]])),
};

function replyTo({ body, system }: SeenRequest): [call: string, reply: ScriptedReply] {
  if (body.tool) return [body.tool, { text: `did ${body.tool}`, usage: [0, 0] }];
  const [agent = ''] = system.split('\n');
  const results: string[] = body.messages
    .filter(({ role }: { role: string }) => role === 'tool')
    .map(({ content }: { content: string }) => content);
  const call = SCRIPTS[agent]?.[results.length];
  const finding = {
    label: agent,
    description: results.join(),
    confidence: 0.7,
    severity: 'low',
    signals: ['sig_001'],
  };
  const answer = MEMBERS.includes(agent) ? { json: { findings: [finding] } } : { text: results.join(' | ') };
  return [`${agent} step ${results.length}`, { ...(call ? { calls: [call] } : answer), usage: [10, 1] }];
}

/** Whether `later` was made with the result of `call` in hand. Only members run side by side. */
function dependsOn(later: string, call: string) {
  const [a = '', b = ''] = [later, call].map((name) => name.split(' ')[0]);
  return a === b || !MEMBERS.includes(a) || !MEMBERS.includes(b);
}

export async function startKillRange(options: CliOptions) {
  let calls: string[] = [];
  let onCall = () => {};
  const server = await startScriptedModel(
    (request) => {
      const [call, reply] = replyTo(request);
      calls.push(call);
      onCall();
      return { ...reply, delayMs: MODEL_DELAY_MS };
    },
    { keepRequests: false },
  );
  const env = { ...options.env, ...server.env, TOOLS_URL: server.url };
  const muster = (...args: string[]) => startCli([...args, '--yes', '--json'], { ...options, env });
  const outcomeOf = ({ status, output, usage, delegated_to }: Record<string, unknown>) =>
    JSON.stringify([status, output, usage, delegated_to]);

  const expected = outcomeOf((await muster('run', './boss.yaml', 'Go')).json);
  const total = calls.length;

  /** `moment` is from 0 to 1: it picks a call, and a delay after its arrival that reaches past its reply. */
  async function killAndResume(moment: number) {
    calls = [];
    const run = muster('run', './boss.yaml', 'Go');
    const position = moment * total;
    await new Promise<void>((resolve) => {
      onCall = () => {
        if (calls.length > position) resolve();
      };
    });
    await sleep((position % 1) * MODEL_DELAY_MS * 1.5);
    run.child.kill('SIGKILL');
    const wasKilled = (await run).code === null;
    // A request may still be on its way to the server.
    await sleep(MODEL_DELAY_MS);
    const before = calls;
    calls = [];

    let resumed = await muster('runs', 'resume', 'last');
    const wasAsked = resumed.code === 4;
    const effectsRepeatedUnasked = calls.filter((call) => call.endsWith('note') && before.includes(call));
    if (wasAsked) resumed = await muster('runs', 'resume', 'last', '--redo');
    const repeated = calls.filter((call) => before.includes(call));
    // The server knows that a call had finished when it has seen one that was built on it.
    const finishedRepeated = repeated.filter((call) =>
      before.slice(before.indexOf(call) + 1).some((later) => dependsOn(later, call)),
    );
    const isSame = outcomeOf(resumed.json) === expected;
    return { wasKilled, wasAsked, isSame, repeated, finishedRepeated, effectsRepeatedUnasked };
  }

  return { expected, total, killAndResume, close: () => server.close() };
}
