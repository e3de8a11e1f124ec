import { expect, it } from 'vitest';
import { toChatHistory } from './history.ts';

it('joins the steps of a turn, and gives each call its own result', () => {
  const history = toChatHistory({
    system: 'Be brief.',
    tools: [],
    messages: [
      { role: 'user', text: 'Go' },
      {
        role: 'assistant',
        text: 'Looking.',
        toolCalls: [
          { id: 'a', name: 'find', arguments: '{"q":1}', opaque: { llamaCall: ['as written'] } },
          { id: 'b', name: 'find', arguments: '{broken' },
        ],
      },
      { role: 'tool', callId: 'b', name: 'find', text: 'No such thing', isError: true },
      { role: 'tool', callId: 'a', name: 'find', text: 'Found' },
      { role: 'assistant', text: 'Done.', toolCalls: [] },
      { role: 'user', text: 'Thanks' },
    ],
  });
  const call = { type: 'functionCall', name: 'find' };
  expect(history).toEqual([
    { type: 'system', text: 'Be brief.' },
    { type: 'user', text: 'Go' },
    {
      type: 'model',
      response: [
        'Looking.',
        { ...call, params: { q: 1 }, result: 'Found', rawCall: ['as written'], startsNewChunk: true },
        { ...call, params: {}, result: { error: 'No such thing' }, startsNewChunk: false },
        'Done.',
      ],
    },
    { type: 'user', text: 'Thanks' },
    { type: 'model', response: [] },
  ]);
});
