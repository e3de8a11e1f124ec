import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { AgentDetail } from '../../../src/server/api-types.ts';
import { api } from '../../api/routes.ts';
import { topOf, toUploads, type Picked } from '../../api/uploads.ts';
import { useServer } from '../../hooks/use-server.ts';
import { Empty } from '../../parts/states.tsx';
import { Composer } from './composer.tsx';
import { TurnView } from './turn-view.tsx';
import { useStickToEnd } from './use-stick-to-end.ts';
import { isLive, useTurns, type Asked } from './use-turns.ts';

interface ConversationProps {
  agent: AgentDetail;
  earlier?: Asked[];
  draft?: string;
  fillsPage?: boolean;
  onStart?: (runId: string) => void;
}

/** A chat. A panel has no conversation, so there the input comes first, and only the latest run is shown. */
export function Conversation({
  agent,
  earlier = [],
  draft,
  fillsPage,
  onStart,
}: ConversationProps): JSX.Element {
  const { history, limits } = useServer();
  const { turns, follow } = useTurns(earlier);
  const field = useRef<HTMLTextAreaElement>(null);
  const isPanel = agent.kind === 'panel';
  const isChat = fillsPage && !isPanel;
  const live = turns.findLast(isLive);
  useStickToEnd(!isPanel && turns.length > 0, turns);

  async function send(text: string, picked: Picked[]): Promise<void> {
    const files = await toUploads(picked, limits.body_bytes);
    const previous = turns.findLast(({ run }) => run.result?.status === 'completed');
    const follows = history && !isPanel ? previous?.id : undefined;
    const { run_id: id } = await api.start({ agent: agent.name, input: text, files, follows });
    follow({ id, input: { text, files: [...new Set(picked.map(topOf))] } });
    // The field is gone if the view was left while the files were on their way.
    if (field.current) onStart?.(id);
  }

  const composer = (
    <Composer
      field={field}
      agent={agent}
      draft={draft}
      isFirst={turns.length === 0}
      onSend={send}
      onStop={live && (() => api.cancel(live.id))}
    />
  );
  return (
    <div class={isChat ? 'conversation chat' : 'conversation'}>
      {isPanel && composer}
      {isChat && turns.length === 0 && (
        <Empty title="No messages yet">
          Its answers, tool calls and requests for approval will appear here.
        </Empty>
      )}
      {(isPanel ? turns.slice(-1) : turns).map((turn) => (
        <TurnView
          key={turn.id}
          turn={turn}
          onReconnect={() => follow(turn)}
          onDecided={() => field.current?.focus()}
        />
      ))}
      {!isPanel && composer}
      {!isPanel && !history && <p class="soft small">The history is off, so each message stands alone.</p>}
    </div>
  );
}
