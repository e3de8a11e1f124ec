import type { Model } from '../../core/model.ts';
import { withRetries } from './retry.ts';
import type { Connection, Wire } from './wire.ts';

/** Adds to a wire format what all of them need. */
export function createRemoteModel(connection: Connection, wire: Wire): Model {
  const { name, endpoint, contextTokens } = connection;
  return {
    traits: { name, decides: true, contextTokens },
    generate: (request, onDelta, signal) =>
      withRetries(
        endpoint,
        () => wire(request, (text) => onDelta({ type: 'text', text }), signal),
        (reason) => onDelta({ type: 'retry', reason }),
        signal,
      ),
  };
}
