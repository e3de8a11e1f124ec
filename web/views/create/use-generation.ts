import { useEffect, useRef, useState } from 'preact/hooks';
import type { GenerateEvent } from '../../../src/server/api-types.ts';
import { problemOf, UNREACHABLE, type Problem } from '../../api/client.ts';
import { generate } from '../../api/streams.ts';
import { beginGeneration, foldGeneration, isUnderWay, type Generation } from '../../state/generation.ts';

/** The number is the version of `Generation`, so a newer page never reads an older shape. */
const STORAGE_KEY = 'muster.generation.1';
const STOPPED: Problem = { code: 'cancelled', message: 'Stopped.' };

export interface Generator {
  generation?: Generation;
  start: (request: string, answers: string[]) => void;
  stop: () => void;
}

function endedBy(problem: Problem, generation: Generation | undefined): Generation | undefined {
  return generation && isUnderWay(generation) ? { ...generation, download: undefined, problem } : generation;
}

/** A reload closes the connection, and the server stops work that nobody waits for. */
function restore(): Generation | undefined {
  const stored = sessionStorage.getItem(STORAGE_KEY);
  return stored ? endedBy(STOPPED, JSON.parse(stored) as Generation) : undefined;
}

export function useGeneration(): Generator {
  const [generation, setGeneration] = useState(restore);
  const current = useRef<AbortController>();
  useEffect(() => {
    if (generation) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(generation));
  }, [generation]);

  function start(request: string, answers: string[]): void {
    const { signal } = (current.current = new AbortController());
    const take = (event: GenerateEvent): void => setGeneration((last) => last && foldGeneration(last, event));
    setGeneration(beginGeneration(request, answers));
    void generate({ request, answers }, take, signal)
      // This counts only if the stream has ended with no result.
      .then(() => UNREACHABLE, problemOf)
      .then((problem) => signal.aborted || setGeneration((last) => endedBy(problem, last)));
  }

  function stop(): void {
    current.current?.abort();
    setGeneration((last) => endedBy(STOPPED, last));
  }
  return { generation, start, stop };
}
