import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { UNAUTHORIZED_EVENT } from './api/client.ts';
import { api } from './api/routes.ts';
import { useLoad } from './hooks/use-load.ts';
import { Server } from './hooks/use-server.ts';
import { Loaded } from './parts/states.tsx';
import { Shell } from './shell.tsx';
import { TokenForm } from './views/token-form.tsx';

/** Shows the views once the server has answered, and asks for a token whenever it wants one. */
export function App(): JSX.Element {
  const [isLocked, setLocked] = useState(false);
  const info = useLoad(api.info);
  useLayoutEffect(() => {
    const lock = (): void => setLocked(true);
    addEventListener(UNAUTHORIZED_EVENT, lock);
    return () => removeEventListener(UNAUTHORIZED_EVENT, lock);
  }, []);

  function unlock(): void {
    setLocked(false);
    info.reload();
  }

  if (isLocked || !info.value) {
    return (
      <main class="gate">
        {isLocked ? <TokenForm onAccepted={unlock} /> : <Loaded load={info}>{() => null}</Loaded>}
      </main>
    );
  }
  return (
    <Server.Provider value={info.value}>
      <Shell />
    </Server.Provider>
  );
}
