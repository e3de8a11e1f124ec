// What is shown in place of content: while it loads, when there is none, and when it fails.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Problem } from '../api/client.ts';
import type { Load } from '../hooks/use-load.ts';
import { Button } from './controls.tsx';
import { hintOnThePage, messageOnThePage } from '../state/advice.ts';
import { StatusMark } from './marks.tsx';
import { adviceFor, WayOn } from './remedies.tsx';

/** Muster's own messages put commands between backticks. */
export function Message({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Loading({ children = 'Loading' }: { children?: string }): JSX.Element {
  return (
    <p class="loading" role="status">
      <StatusMark status="running" />
      {children}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p class="soft">{children}</p>
    </div>
  );
}

/** Its children are what can be done about it. */
export function Caution({ text, children }: { text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="note caution">
      <StatusMark status="warning" />
      <p>
        <Message text={hintOnThePage(text) || text} />
      </p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

/** For what has just been done. */
export function Done({ text, children }: { text: string; children?: ComponentChildren }): JSX.Element {
  const note = useRef<HTMLDivElement>(null);
  useEffect(() => {
    note.current?.scrollIntoView({ block: 'nearest' });
  }, []);
  return (
    <div ref={note} class="note good" role="status">
      <StatusMark status="done" />
      <p>
        <Message text={text} />
      </p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

interface ProblemProps {
  problem?: Problem;
  /** The one that the problem is about. */
  agent?: string;
  onRetry?: () => void;
  children?: ComponentChildren;
}

export function ProblemNote({ problem, agent, onRetry, children }: ProblemProps): JSX.Element | null {
  if (!problem) return null;
  const hint = adviceFor(problem);
  return (
    <div class="note bad" role="alert">
      <StatusMark status="failed" />
      <div>
        <p>
          <Message text={messageOnThePage(problem.message)} />
        </p>
        {hint && (
          <p class="soft">
            <Message text={hint} />
          </p>
        )}
      </div>
      <div class="row">
        <WayOn problem={problem} agent={agent} />
        {children}
        {onRetry && <Button onClick={onRetry}>Try again</Button>}
      </div>
    </div>
  );
}

interface LoadedProps<Value> {
  load: Load<Value>;
  children: (value: Value) => ComponentChildren;
}

export function Loaded<Value>({ load, children }: LoadedProps<Value>): JSX.Element {
  if (load.problem) return <ProblemNote problem={load.problem} onRetry={load.reload} />;
  return load.value === undefined ? <Loading /> : <>{children(load.value)}</>;
}
