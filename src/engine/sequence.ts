import { gistOfAnswer, materialOf } from './material.ts';
import type { SequenceAgent } from '../core/plan.ts';
import { answerWith, spokenPart } from './conversation.ts';
import { childScope, settleAll, warn, type Answer, type Scope, type Task } from './scope.ts';

type Step = SequenceAgent['steps'][number];

function quoted(step: Step, { text }: Answer): string {
  return `<answer from=${JSON.stringify(step.name)}>\n${text}\n</answer>`;
}

async function runSideBySide(scope: Scope, agent: SequenceAgent, task: Task): Promise<Answer> {
  const parts = await settleAll(
    agent.steps.map(async (step, index) => {
      scope.delegatedTo.add(step.name);
      const inner = childScope(scope, `${index + 1}:${step.name}`, { final: false });
      const { text } = await scope.runAgent(
        inner,
        step.agent,
        { input: task.input, history: spokenPart(task.history), material: materialOf(task) },
        'step',
      );
      return `## ${step.name}\n\n${text}`;
    }),
  );
  const text = parts.join('\n\n');
  return answerWith(task, { output: text, text });
}

/** Each step sees the input and the earlier answers. The last answer is the sequence's. */
export async function runSequence(scope: Scope, agent: SequenceAgent, task: Task): Promise<Answer> {
  if (agent.parallel) return runSideBySide(scope, agent, task);
  // `exit_loop` in a plain sequence ends the repeating one around it.
  const sequence = agent.repeat === 1 && scope.sequence ? scope.sequence : { ended: false };
  const total = agent.steps.length * agent.repeat;
  const earlier: string[] = [];
  let material = materialOf(task);
  let last = answerWith(task, { output: '', text: '' });

  for (let round = 0; round < agent.repeat; round++) {
    for (const step of agent.steps) {
      const number = earlier.length + 1;
      const text = [task.input.text, ...earlier].filter(Boolean).join('\n\n');
      const theirs: Task = {
        ...(step === agent.steps.at(-1) && task),
        input: { ...task.input, text },
        history: spokenPart(task.history),
        material,
      };
      scope.delegatedTo.add(step.name);
      const inner = childScope(scope, `${number}:${step.name}`, {
        sequence,
        final: scope.final && number === total,
      });
      last = await scope.runAgent(inner, step.agent, theirs, 'step');
      if (sequence.ended || (agent.until && last.text.includes(agent.until))) return answerWith(task, last);
      earlier.push(quoted(step, last));
      material = [...material, [step.name, gistOfAnswer(last)]];
    }
  }
  if (agent.until) warn(scope, `${agent.name} used all its rounds, and no answer held "${agent.until}".`);
  return answerWith(task, last);
}
