import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  StreamableHTTPClientTransport,
  type JSONRPCMessage,
} from '@modelcontextprotocol/client';

/** The error code of a request whose response was cut off. It lies outside the range that JSON-RPC reserves. */
export const CUT_OFF = -31_000;

/**
 * The SDK waits out its whole time limit for an answer whose stream has already ended. It also keeps the
 * stream of a cancelled request open, though closing it is all that a server with no sessions can notice.
 */
export class WatchfulHttpTransport extends StreamableHTTPClientTransport {
  readonly #unanswered = new Map<unknown, AbortController>();

  // The client calls this before its own handler.
  override onmessage?: (message: JSONRPCMessage) => void = (message) => {
    if (isJSONRPCResponse(message)) this.#unanswered.delete(message.id);
  };

  override async send(
    ...[message, options]: Parameters<StreamableHTTPClientTransport['send']>
  ): Promise<void> {
    if (isJSONRPCNotification(message) && message.method === 'notifications/cancelled')
      return super.send(message, options).finally(() => this.#hangUp(message.params?.requestId));
    if (!isJSONRPCRequest(message)) return super.send(message, options);

    const { id } = message;
    const error = { code: CUT_OFF, message: 'The connection was lost.' };
    // The client ignores a second answer, so this does no harm after a real one.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id, error });
    const requestSignal = options?.requestSignal ?? this.#watch(id);
    try {
      await super.send(message, { onRequestStreamEnd, ...options, requestSignal });
    } catch (failure) {
      this.#hangUp(id);
      throw failure;
    }
  }

  #watch(id: unknown): AbortSignal {
    const request = new AbortController();
    this.#unanswered.set(id, request);
    return request.signal;
  }

  #hangUp(id: unknown): void {
    this.#unanswered.get(id)?.abort();
    this.#unanswered.delete(id);
  }
}
