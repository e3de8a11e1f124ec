import type { Generated, GenerateEvent } from '../../src/server/api-types.ts';
import type { Problem } from '../api/client.ts';
import type { Status } from './steps.ts';

const STAGES = ['Analyse', 'Refine', 'Write', 'Try'];

/** One attempt at a request. */
export interface Generation {
  request: string;
  answers: string[];
  /** What was said of each stage that has begun. */
  stages: string[];
  notes: string[];
  warnings: string[];
  download?: { label: string; percent: number };
  result?: Generated;
  problem?: Problem;
}

export interface Stage {
  name: string;
  detail: string;
  status: Status;
}

export function beginGeneration(request: string, answers: string[]): Generation {
  return { request, answers, stages: [], notes: [], warnings: [] };
}

export function isUnderWay(generation: Generation | undefined): boolean {
  return generation !== undefined && !generation.result && !generation.problem;
}

export function foldGeneration(before: Generation, event: GenerateEvent): Generation {
  const state = { ...before, download: undefined };
  switch (event.type) {
    case 'step': {
      const [, number, text = ''] = /^\[(\d+)\/\d+\] (.*)/s.exec(event.message) ?? [];
      if (number === undefined) return { ...state, notes: [...state.notes, event.message.trim()] };
      return { ...state, stages: [...state.stages.slice(0, Number(number) - 1), text] };
    }
    case 'warning':
      return { ...state, warnings: [...state.warnings, event.message] };
    case 'progress':
      return event.percent < 100 ? { ...state, download: event } : state;
    case 'result':
      return { ...state, result: event.result };
    case 'error':
      return { ...state, problem: event.error };
  }
}

function latestStatus({ result, problem }: Generation): Status {
  if (problem) return problem.code === 'cancelled' ? 'stopped' : 'failed';
  if (!result) return 'running';
  if (result.status !== 'created' || result.tests.some(({ status }) => status === 'failed')) return 'warning';
  return result.tests.some(({ status }) => status === 'passed') ? 'done' : 'stopped';
}

export function stagesOf(generation: Generation): Stage[] {
  const latest = Math.max(0, generation.stages.length - 1);
  return STAGES.map((name, index) => {
    const detail = generation.stages[index] ?? '';
    if (index === latest) return { name, detail, status: latestStatus(generation) };
    return { name, detail, status: index < latest ? 'done' : 'waiting' };
  });
}
