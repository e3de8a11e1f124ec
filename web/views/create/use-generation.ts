import { useEffect, useState } from 'preact/hooks';
import type { Generated } from '../../../src/server/api-types.ts';
import { useWork, type Worker } from '../../hooks/use-work.ts';
import type { Exchange } from '../../state/exchanges.ts';
import { endedBy, STOPPED, type Work } from '../../state/work.ts';

/** The number is the version of `Stored`, so a newer page never reads an older shape. */
const STORAGE_KEY = 'muster.generation.2';

interface Asked {
  request: string;
  exchanges: Exchange[];
  /** The agent whose place the new one is meant to take. */
  replaces?: string;
}

interface Stored {
  asked: Asked;
  work?: Work<Generated>;
}

export interface Generator extends Omit<Worker<Generated>, 'start'> {
  /** What the latest attempt was given. */
  asked: Asked;
  start: (asked: Asked) => void;
}

function restore(): Stored {
  const { asked = { request: '', exchanges: [] }, work } = JSON.parse(
    sessionStorage.getItem(STORAGE_KEY) ?? '{}',
  ) as Partial<Stored>;
  // A reload closes the connection, and the server stops work that nobody waits for.
  return { asked, work: work && endedBy(STOPPED, work) };
}

export function useGeneration(): Generator {
  const [asked, setAsked] = useState(() => restore().asked);
  const worker = useWork(() => restore().work);
  const { work } = worker;
  useEffect(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ asked, work })), [asked, work]);

  function start(next: Asked): void {
    setAsked(next);
    worker.start('generate', { request: next.request, answers: next.exchanges.map(({ answer }) => answer) });
  }
  return { ...worker, asked, start };
}
