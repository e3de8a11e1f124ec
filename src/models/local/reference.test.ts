import { describe, expect, it } from 'vitest';
import { sandbox } from '../../../test/support/sandbox.ts';
import { parseReference } from './reference.ts';

describe('parseReference', () => {
  it.each([
    ['acme/Chat-GGUF:q8_0', { repo: 'acme/Chat-GGUF', file: 'Chat-Q8_0.gguf', quantisation: 'Q8_0' }],
    ['hf.co/acme/Chat-GGUF', { repo: 'acme/Chat-GGUF', file: 'Chat-Q4_K_M.gguf', quantisation: 'Q4_K_M' }],
    ['acme/Chat-GGUF/small/a.gguf', { repo: 'acme/Chat-GGUF', file: 'small/a.gguf' }],
    ['hf:acme/chat/a.gguf', { repo: 'acme/chat', file: 'a.gguf' }],
    ['acme/chat-1.7B', { repo: 'acme/chat-1.7B' }],
  ])('finds %s on the hub', (reference, expected) => {
    expect(parseReference(reference, sandbox().dir)).toEqual({ kind: 'hub', ...expected });
  });

  it.each(['a.gguf', 'models/a.gguf', 'my/models/a.gguf', './a/b', 'hf:a/b/../../c.gguf', 'ligth', ''])(
    'does not take "%s" to the hub',
    (reference) => {
      expect(() => parseReference(reference, sandbox().dir)).toThrow(/There is no model at/);
    },
  );

  it('prefers what is on disk, and finds the model in a folder', () => {
    const box = sandbox({
      'acme/chat/config.json': '{}',
      'split/m-00001-of-00002.gguf': '',
      'split/m-00002-of-00002.gguf': '',
      'split/mmproj-F16.gguf': '',
      'my model.GGUF': '',
    });
    expect(parseReference('acme/chat', box.dir)).toEqual({
      kind: 'safetensors',
      path: box.path('acme/chat'),
    });
    expect(parseReference('split', box.dir)).toEqual({
      kind: 'gguf',
      path: box.path('split/m-00001-of-00002.gguf'),
    });
    expect(parseReference('my model.GGUF', box.dir)).toEqual({
      kind: 'gguf',
      path: box.path('my model.GGUF'),
    });
  });

  it('does not guess among several models', () => {
    const box = sandbox({ 'two/a.gguf': '', 'two/b.gguf': '', 'none/notes.txt': '' });
    expect(() => parseReference('two', box.dir)).toThrow(/several models/);
    expect(() => parseReference('none', box.dir)).toThrow(/no model/);
  });
});
