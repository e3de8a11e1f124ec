// What the page says and offers where a terminal would name a command.
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { wordRemedy, type Remedy, type RemedyWords } from '../../src/core/remedy.ts';
import type { Problem } from '../api/client.ts';
import { agentPath } from '../api/routes.ts';
import { Server } from '../hooks/use-server.ts';
import { useWork } from '../hooks/use-work.ts';
import { addressOf, editorAddress } from '../state/address.ts';
import { hintOnThePage } from '../state/advice.ts';
import { Button } from './controls.tsx';

const ON_THE_PAGE: RemedyWords = {
  approve: 'Send it again, and answer when you are asked.',
  agree: 'Run it here, and answer when you are asked.',
  settle_call: 'Check whether it did, and then answer its request for approval.',
  capable_model:
    'It needs a capable model: one named under `model` in its file, or a key such as OPENAI_API_KEY where the server starts.',
  other_model: 'Or name another model under `model` in its file.',
  review_tools: 'The tool has to be set up first.',
  attach_file: 'You can add files beside the message.',
  give_inputs: 'Fill it in above the message.',
  replace: '',
  login: '',
};

/** These are mended in the agent's own files. */
const IN_ITS_FILES = new Set<Problem['code'] | Remedy['action']>([
  'invalid_file',
  'agent_file_not_found',
  'limit_reached',
  'missing_variable',
  'invalid_output',
  'mcp_failed',
  'panel_failed',
  'tool_unavailable',
  'usage',
  'capable_model',
  'other_model',
]);

export function adviceFor({ remedy, hint = '' }: Problem): string {
  return hintOnThePage(remedy ? wordRemedy(remedy, ON_THE_PAGE) : hint);
}

/** The address comes as the work's step, and its result once the user has been there. */
function LogIn({ agent, remedy }: { agent: string; remedy: Remedy }): JSX.Element {
  const { work, isBusy, start } = useWork<object>();
  const address = work?.steps.at(-1);
  if (work?.result) return <span role="status">Logged in.</span>;
  if (isBusy && address && /^https?:/i.test(address)) {
    return (
      <a class="button primary" href={address} target="_blank" rel="noopener noreferrer">
        Go on at {new URL(address).host}
      </a>
    );
  }
  return (
    <>
      {work?.problem?.message}
      <Button
        isBusy={isBusy}
        onClick={() => start(`${agentPath(agent)}/login`, { server: remedy.agent && remedy.server })}
      >
        Log in
      </Button>
    </>
  );
}

export function WayOn({
  problem: { code, remedy },
  agent,
}: {
  problem: Problem;
  agent?: string;
}): JSX.Element | null {
  const canChange = useContext(Server)?.can_change;
  const link = (text: string, address: string): JSX.Element => (
    <a class="button" href={address}>
      {text}
    </a>
  );
  if (remedy?.action === 'settle_call') return link('Approvals', addressOf('approvals'));
  if (!canChange) return null;
  if (remedy?.action === 'review_tools') return link('Set up tools', addressOf('tools'));
  if (!agent) return null;
  if (remedy?.action === 'login') return <LogIn agent={agent} remedy={remedy} />;
  return IN_ITS_FILES.has(remedy?.action ?? code) ? link('Edit its files', editorAddress(agent)) : null;
}
