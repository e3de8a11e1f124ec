// The embedded model's tokens a second, against other ways to run the same file on the same threads.
//
//   npm run bench -- embedded [model, as after local/] [--threads N] [--rounds N]
//
// llama-bench and ollama are taken from the PATH. Each is its own build of llama.cpp, and llama-bench
// samples no tokens, so the bare node-llama-cpp loop is the measure of what Muster itself adds.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { createReporter } from '../src/cli/reporter.ts';
import { messageOf } from '../src/core/errors.ts';
import { prepareModel } from '../src/models/local/fetch/model-file.ts';
import { LIGHT_WRITER } from '../src/models/local/known-models.ts';
import { createLocalModels } from '../src/models/local/local-models.ts';
import { parseReference } from '../src/models/local/reference.ts';
import { startRuntime } from '../src/models/local/runtime/runtime.ts';
import { openWorkspace } from '../src/system/workspace.ts';
import { OLLAMA_MODEL, startOllama } from '../test/real-models/servers.ts';

/** Tokens a second. */
interface Speed {
  prompt: number;
  answer: number;
}

interface Contender {
  measure(prompt: string): Promise<Speed>;
  close?(): Promise<void>;
}

const ANSWER_TOKENS = 32;
/** Those that close the user's turn and open the model's, at the least. */
const TURN_TOKENS = 5;
const CONTEXT_TOKENS = 2048;
const TASK = `${'The river ran past the old mill and on through the valley to the sea. '.repeat(12)}\nWrite a very long story about it.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    threads: { type: 'string', default: String(availableParallelism()) },
    rounds: { type: 'string', default: '3' },
  },
});
const threads = Number(values.threads);
const workspace = openWorkspace({
  env: { ...process.env, MUSTER_THREADS: values.threads },
  reporter: createReporter(),
});
const { signal } = new AbortController();
const source = positionals[0] ? parseReference(positionals[0], workspace.cwd) : LIGHT_WRITER;
const file = await prepareModel(workspace, source, signal);
const runtime = await startRuntime(workspace);
const bareModel = await runtime.load(file);

/** The prompt takes until the first token, and the answer from there to the last. */
function stopwatch() {
  const started = performance.now();
  let first: number | undefined;
  return {
    token: () => void (first ??= performance.now()),
    speed: (promptTokens: number, answerTokens: number): Speed => ({
      prompt: (1000 * promptTokens) / (first! - started),
      answer: (1000 * (answerTokens - 1)) / (performance.now() - first!),
    }),
  };
}

async function muster(): Promise<Contender> {
  const models = createLocalModels(workspace);
  const model = await models.open(
    file,
    { max_output_tokens: ANSWER_TOKENS, context_tokens: CONTEXT_TOKENS },
    signal,
  );
  return {
    async measure(text) {
      const watch = stopwatch();
      // The system turn is the same each time and stays evaluated, so its tokens do not count as read.
      const request = { system: '', messages: [{ role: 'user' as const, text }], tools: [] };
      const { usage } = await model.generate(request, watch.token, signal);
      return watch.speed(bareModel.tokenize(text).length + TURN_TOKENS, usage.output_tokens);
    },
    close: () => models.close(),
  };
}

async function bareLoop(): Promise<Contender> {
  const context = await bareModel.createContext({ contextSize: CONTEXT_TOKENS, threads });
  const sequence = context.getSequence();
  return {
    async measure(text) {
      await sequence.adaptStateToTokens([], false);
      const watch = stopwatch();
      const prompt = bareModel.tokenize(`${text}\nOnce upon a time`);
      const answer: number[] = [];
      for await (const token of sequence.evaluate(prompt)) {
        watch.token();
        if (answer.push(token) === ANSWER_TOKENS) break;
      }
      return watch.speed(prompt.length, answer.length);
    },
  };
}

async function llamaBench(): Promise<Contender> {
  const tokensASecond = (...args: (string | number)[]): number => {
    const all = ['-m', file, '-t', threads, '-r', 1, '-o', 'json', ...args].map(String);
    return JSON.parse(execFileSync('llama-bench', all, { encoding: 'utf8', stdio: 'pipe' }))[0].avg_ts;
  };
  execFileSync('llama-bench', ['--help'], { stdio: 'ignore' });
  return {
    async measure(text) {
      const { length } = bareModel.tokenize(text);
      return {
        prompt: tokensASecond('-p', length, '-n', 0),
        answer: tokensASecond('-p', 0, '-n', ANSWER_TOKENS, '-d', length),
      };
    },
  };
}

async function ollama(): Promise<Contender> {
  const server = await startOllama(file, { threads, contextTokens: CONTEXT_TOKENS });
  return {
    async measure(prompt) {
      const options = { num_predict: ANSWER_TOKENS, temperature: 0 };
      const body = JSON.stringify({ model: OLLAMA_MODEL, prompt, stream: false, options });
      const response = await fetch(`${server.url}/api/generate`, { method: 'POST', body });
      const reply = (await response.json()) as Record<string, number>;
      const rate = (part: string) => (1e9 * reply[`${part}_count`]!) / reply[`${part}_duration`]!;
      return { prompt: rate('prompt_eval'), answer: rate('eval') };
    },
    close: () => server.stop(),
  };
}

const entries: { name: string; contender: Contender; speeds: Speed[] }[] = [];
const starters = {
  Muster: muster,
  'node-llama-cpp, bare': bareLoop,
  'llama-bench': llamaBench,
  Ollama: ollama,
};
try {
  for (const [name, start] of Object.entries(starters)) {
    try {
      entries.push({ name, contender: await start(), speeds: [] });
    } catch (error) {
      if (start === muster) throw error;
      console.error(`NOT MEASURED: ${name}. ${messageOf(error)}`);
    }
  }
  // They take turns, so that a busy moment hits all alike. Round 0 warms up, and each number defeats the caches.
  for (let round = 0; round <= Number(values.rounds); round++) {
    for (const { contender, speeds } of entries) {
      const speed = await contender.measure(`${round}. ${TASK}`);
      if (round > 0) speeds.push(speed);
    }
  }
} finally {
  for (const { contender } of entries) await contender.close?.();
}

function median(speeds: Speed[], part: keyof Speed): number {
  return speeds.map((speed) => speed[part]).toSorted((a, b) => a - b)[speeds.length >> 1]!;
}

console.log(`${file}\n${threads} threads; tokens a second, the median of ${values.rounds} rounds`);
console.table(
  entries.map(({ name, speeds }) => {
    const ratio = (part: keyof Speed) =>
      Number((median(entries[0]!.speeds, part) / median(speeds, part)).toFixed(2));
    return {
      name,
      prompt: Number(median(speeds, 'prompt').toFixed(1)),
      answer: Number(median(speeds, 'answer').toFixed(1)),
      'Muster / this, prompt': ratio('prompt'),
      'Muster / this, answer': ratio('answer'),
    };
  }),
);
