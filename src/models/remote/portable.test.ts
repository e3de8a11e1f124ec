import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aliasesFor, fromPortable, toPortable } from './portable.ts';

test('any tool names become distinct ones that providers take, and come back as they were', () => {
  const name = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.stringMatching(/^[a1._]{1,2}(_2)?$/),
    fc.nat(99).map((number) => `${'long'.repeat(16)}${number}`),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 20 }), (names) => {
      const tools = names.map((each) => ({ name: each, description: '', parameters: {}, readOnly: true }));
      const request = { system: '', messages: [], tools };
      const aliases = aliasesFor(request);
      const sent = toPortable(request, aliases).tools.map((tool) => tool.name);
      expect(new Set(sent).size).toBe(names.length);
      for (const each of sent) expect(each).toMatch(/^[A-Za-z_][\w-]{0,63}$/);

      const toolCalls = sent.map((each) => ({ id: '', name: each, arguments: '' }));
      const message = { role: 'assistant' as const, text: '', toolCalls };
      const usage = { input_tokens: 0, output_tokens: 0 };
      const back = fromPortable({ message, finish: 'stop', usage }, request, aliases);
      expect(back.message.toolCalls.map((call) => call.name)).toEqual(names);
    }),
    { seed: 1 },
  );
});
