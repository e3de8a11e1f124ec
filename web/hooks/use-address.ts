import { useEffect, useState } from 'preact/hooks';
import { parseAddress, type Address, type View } from '../state/address.ts';

/** `visit` counts navigations. A view that only notes its state in the address does not make one. */
export function useAddress(home: View): Address & { visit: number } {
  const [{ hash, visit }, setPlace] = useState({ hash: location.hash, visit: 0 });
  useEffect(() => {
    const onChange = (): void => setPlace((last) => ({ hash: location.hash, visit: last.visit + 1 }));
    addEventListener('hashchange', onChange);
    return () => removeEventListener('hashchange', onChange);
  }, []);
  return { ...parseAddress(hash, home), visit };
}

/** So that reload and Back return to what the view shows now. */
export function noteAddress(address: string): void {
  history.replaceState(null, '', address);
}
