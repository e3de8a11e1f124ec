import type { OpenWire } from './remote/wire.ts';

export interface Provider {
  /** Variables that may hold its key. The first that is set counts. */
  keyVariables: string[];
  /** Whether its own endpoint refuses a call with no key. Any other endpoint may do without. */
  needsKey: boolean;
  endpointVariables: string[];
  /** Absent when the user must give one. */
  endpoint?: string;
  /** Runs when only its key is set. */
  defaultModel?: string;
  /** Completes an endpoint that is written as the provider's own tools take it. */
  completeEndpoint?(address: string): string;
  load(isOwnEndpoint: boolean): Promise<{ openWire: OpenWire }>;
}

const chatCompletions = (): Promise<{ openWire: OpenWire }> => import('./remote/chat/wire.ts');

/** When several keys are set, the first provider here is the default. */
export const PROVIDERS: ReadonlyMap<string, Provider> = new Map(
  Object.entries<Provider>({
    openai: {
      keyVariables: ['OPENAI_API_KEY'],
      needsKey: true,
      endpointVariables: ['OPENAI_BASE_URL'],
      endpoint: 'https://api.openai.com/v1',
      defaultModel: 'gpt-5.4-mini',
      load: chatCompletions,
    },
    openrouter: {
      keyVariables: ['OPENROUTER_API_KEY'],
      needsKey: true,
      endpointVariables: ['OPENROUTER_BASE_URL'],
      endpoint: 'https://openrouter.ai/api/v1',
      defaultModel: 'openrouter/auto',
      load: chatCompletions,
    },
    'openai-compatible': {
      keyVariables: ['OPENAI_COMPATIBLE_API_KEY'],
      needsKey: false,
      endpointVariables: ['OPENAI_COMPATIBLE_BASE_URL'],
      load: chatCompletions,
    },
  }),
);
