import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { failure, keepToken, problemOf } from '../api/client.ts';
import { api } from '../api/routes.ts';
import { useAction } from '../hooks/use-action.ts';
import { useFocus } from '../hooks/use-focus.ts';
import { Button, Form } from '../parts/controls.tsx';
import { ProblemNote } from '../parts/states.tsx';

const WRONG = { message: 'That is not the token of this server.' };
/** What an HTTP header can carry. */
const SENDABLE = /^[ -~\u00a0-\u00ff]+$/;

export function TokenForm({ onAccepted }: { onAccepted: () => void }): JSX.Element {
  const [token, setToken] = useState('');
  const { perform, isBusy, problem } = useAction();
  const field = useFocus<HTMLInputElement>();

  async function check(): Promise<void> {
    if (!SENDABLE.test(token.trim())) throw failure(WRONG);
    keepToken(token.trim());
    await api.info().catch((thrown: unknown) => {
      throw problemOf(thrown).code === 'unauthorized' ? failure(WRONG) : thrown;
    });
    onAccepted();
  }

  return (
    <Form class="card stack" onSubmit={() => perform(check)}>
      <img src="assets/icon.svg" alt="" width="36" height="36" />
      <h1>This server needs a token</h1>
      <p class="soft">Whoever runs it has the token. It is kept until you close this tab.</p>
      <label class="field">
        Token
        <input
          ref={field}
          type="password"
          autocomplete="off"
          required
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
      </label>
      <ProblemNote problem={problem} />
      <Button look="primary" isBusy={isBusy}>
        Continue
      </Button>
    </Form>
  );
}
