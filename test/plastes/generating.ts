import { generateAgent, type GenerateAgentOptions } from '../../src/index.ts';
import type { Sandbox } from '../support/sandbox.ts';

/** Generates in this process, which is quicker than the CLI. It tries no case unless asked to. */
export async function generateIn(box: Sandbox, request: string, options: GenerateAgentOptions = {}) {
  const warnings: string[] = [];
  const reporter = { note() {}, progress() {}, warn: (message: string) => void warnings.push(message) };
  const { cwd, env } = box.workspace();
  const result = await generateAgent(request, { cwd, env, reporter, test: false, ...options });
  if (result.status !== 'created') throw new Error(`Plastes asked: ${result.questions[0]?.question}`);
  return { ...result, warnings };
}
