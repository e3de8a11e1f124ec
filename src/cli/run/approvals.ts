import type { RunOptions } from '../../app/run.ts';
import type { Cli } from '../command.ts';

const CHOICES = { no: 'No', yes: 'Yes', always: 'Yes, and do not ask again about this tool' };

/** Who decides: `--yes`, the person at the terminal, or nobody. `pause` clears a live display for a question. */
export function approvals(
  cli: Cli,
  yes: boolean | undefined,
  pause: <T>(ask: () => Promise<T>) => Promise<T> = (ask) => ask(),
): Pick<RunOptions, 'approve' | 'agree'> {
  if (yes) {
    const agree = async (question: string): Promise<boolean> => {
      cli.workspace.reporter.note(`${question}\nAgreed by --yes.`);
      return true;
    };
    return { approve: () => true, agree };
  }
  if (!cli.interactive) return {};

  const trusted = new Set<string>();
  let lastQuestion: Promise<unknown> = Promise.resolve();
  return {
    agree: async (question) => (await import('../ask.ts')).askYesNo(question, cli.signal),
    approve({ agent, tool, args }, signal) {
      // Calls run side by side, and a person answers one question at a time.
      const decision = lastQuestion.then(async () => {
        const key = `${agent} ${tool}`;
        if (trusted.has(key)) return true;
        signal.throwIfAborted();
        const { askChoice } = await import('../ask.ts');
        const question = `Let ${agent} call ${tool}?\n${JSON.stringify(args, null, 2)}`;
        const answer = await pause(() => askChoice(question, Object.values(CHOICES), signal));
        if (answer === CHOICES.always) trusted.add(key);
        return answer !== CHOICES.no;
      });
      lastQuestion = decision.catch(() => {});
      return decision;
    },
  };
}
