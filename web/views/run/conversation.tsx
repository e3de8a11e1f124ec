import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { isQuestion } from '../../../src/runners/follow-up.ts';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { topOf, toUploads } from '../../api/uploads.ts';
import { useServer } from '../../hooks/use-server.ts';
import { Empty } from '../../parts/states.tsx';
import { isLive, statusOf } from '../../state/run-progress.ts';
import { Composer, type Message } from './composer.tsx';
import { TurnView } from './turn-view.tsx';
import { useStickToEnd } from './use-stick-to-end.ts';
import { useTurns, type Asked } from './use-turns.ts';

interface ConversationProps {
  /** Absent when it can no longer be run, and only its runs are left to look at. */
  agent?: AgentDetail;
  earlier?: Asked[];
  draft?: string;
  fillsPage?: boolean;
  onStart?: (runId: string) => void;
}

/** A chat, or a panel's report and the questions about it. */
export function Conversation({
  agent,
  earlier = [],
  draft,
  fillsPage,
  onStart,
}: ConversationProps): JSX.Element {
  const { history, limits } = useServer();
  const { turns, follow, forget } = useTurns(earlier, history ? agent?.name : undefined);
  const field = useRef<HTMLTextAreaElement>(null);
  const isPanel = agent?.kind === 'panel';
  const isChat = fillsPage && !isPanel;
  const last = turns.at(-1);
  const isUnderWay = last !== undefined && isLive(last.run) && !last.lost;
  const hasReport = isPanel && history && turns.some(({ run }) => statusOf(run) === 'completed');
  useStickToEnd(turns.length > Math.max(earlier.length, isPanel ? 1 : 0), turns);

  async function send({ text, files: picked, given }: Message): Promise<void> {
    if (!agent) return;
    const isFollowUp = hasReport && picked.length === 0 && isQuestion(text);
    const values = isFollowUp ? [] : Object.entries(given).filter(([, value]) => value !== '');
    const inputs = Object.fromEntries(
      values.map(([name, value]) => [name, typeof value === 'string' ? value : value.name]),
    );
    const chosen = values.flatMap(([, file]) => (typeof file === 'string' ? [] : { name: file.name, file }));
    const files = await toUploads([...picked, ...chosen], limits.body_bytes);
    // A panel that is given new material starts anew. One that was stopped is asked again, with the files that it had.
    const goesOn = !isPanel || isFollowUp || (!hasReport && picked.length === 0);
    // A run that was refused before its start is in no history.
    const previous = turns.findLast(({ run }) => run.steps.length > 0);
    const follows = history && goesOn ? previous?.id : undefined;
    const { run_id: id } = await api.start({ agent: agent.name, input: text, inputs, files, follows });
    if (!goesOn) forget();
    follow({ id, input: { text, files: [...new Set(picked.map(topOf))] } });
    // The field is gone if the view was left while the files were on their way.
    if (field.current) onStart?.(id);
  }

  return (
    <div class={isChat ? 'conversation chat' : 'conversation'}>
      {isChat && turns.length === 0 && (
        <Empty title="No messages yet">
          Its answers, tool calls and requests for approval will appear here.
        </Empty>
      )}
      {turns.map((turn) => (
        <TurnView
          key={turn.id}
          turn={turn}
          agent={agent}
          isLast={turn === last}
          startsOpen={turn.id === earlier.at(-1)?.id}
          onMoved={() => follow(turn)}
          onDecided={() => field.current?.focus()}
          onRepeat={() => send({ text: turn.input.text, files: [], given: {} })}
        />
      ))}
      {agent && (
        <Composer
          field={field}
          agent={agent}
          draft={draft}
          isFirst={turns.length === 0}
          hasReport={hasReport}
          onSend={send}
          onStop={isUnderWay ? () => api.cancel(last.id) : undefined}
        />
      )}
      {!isPanel && !history && <p class="soft small">The history is off, so each message stands alone.</p>}
    </div>
  );
}
