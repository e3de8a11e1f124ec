import { createAnthropic } from '@ai-sdk/anthropic';
import type { Connection, Wire } from '../wire.ts';
import { createSdkWire } from './wire.ts';

export function openWire(connection: Connection): Wire {
  const isToken = connection.key.source === 'ANTHROPIC_AUTH_TOKEN';
  return createSdkWire(connection, {
    create: ({ apiKey, ...settings }) =>
      createAnthropic({ ...settings, ...(isToken && apiKey ? { authToken: apiKey } : { apiKey }) })(
        connection.model,
      ),
    adjust({ tools }) {
      // Writing to the cache costs extra, and pays when further steps follow. A gateway may refuse the field.
      const isWorthCaching = tools !== undefined && connection.isDefaultEndpoint;
      const cacheControl = isWorthCaching ? { type: 'ephemeral' } : undefined;
      return { providerOptions: { anthropic: { cacheControl, toolStreaming: false } } };
    },
  });
}
