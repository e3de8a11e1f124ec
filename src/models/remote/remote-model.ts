import type { Model, ModelReply } from '../../core/model.ts';
import { isBadRequest } from './failure.ts';
import { aliasesFor, fromPortable, toPortable } from './portable.ts';
import { withRetries } from './retry.ts';
import type { Connection, Wire } from './wire.ts';

/** Adds to a wire format what all of them need. */
export function createRemoteModel(connection: Connection, wire: Wire): Model {
  const { name, endpoint, contextTokens } = connection;
  /** As JSON. The provider would not constrain an answer by these. */
  const refusedSchemas = new Set<string>();

  const generate: Model['generate'] = async (request, onDelta, signal) => {
    const aliases = aliasesFor(request);
    const portable = toPortable(request, aliases);
    const onText = (text: string): void => onDelta({ type: 'text', text });
    const onRetry = (reason: string): void => onDelta({ type: 'retry', reason });
    const reply = await withRetries(endpoint, () => wire(portable, onText, signal), onRetry, signal);
    return fromPortable(reply, request, aliases);
  };

  /** The prompt holds the schema too, and the caller checks the answer, so the constraint can be spared. */
  const generateConstrained: Model['generate'] = async (request, onDelta, signal) => {
    const schema = JSON.stringify(request.schema);
    const unconstrained = (): Promise<ModelReply> =>
      generate({ ...request, schema: undefined }, onDelta, signal);
    if (refusedSchemas.has(schema)) return unconstrained();
    try {
      return await generate(request, onDelta, signal);
    } catch (refusal) {
      if (!isBadRequest(refusal) || !/schema|response_format/i.test(refusal.message)) throw refusal;
      onDelta({ type: 'retry', reason: `${refusal.message} Asking with the schema in the prompt alone.` });
      const reply = await unconstrained().catch((error: unknown) => {
        throw isBadRequest(error) ? refusal : error;
      });
      refusedSchemas.add(schema);
      return reply;
    }
  };

  return {
    traits: { name, decides: true, contextTokens },
    generate: (request, onDelta, signal) =>
      (request.schema ? generateConstrained : generate)(request, onDelta, signal),
  };
}
