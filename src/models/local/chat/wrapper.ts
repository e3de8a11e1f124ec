import type { ChatWrapper, LlamaLibrary, LlamaModel } from '../runtime/llama-types.ts';

function isPlainChatMl(template: string): boolean {
  const markers = new Set(template.match(/<[^\s<>]+>/g));
  return [...markers].sort().join('') === '<|im_end|><|im_start|>' && !template.includes('tool');
}

/**
 * What writes a conversation in the model's own markup. The library can find it by trying each that it
 * has against the model's template, which takes a second, and lets Qwen 3.5 think if the template was edited.
 */
export function chooseWrapper(library: LlamaLibrary, model: LlamaModel): ChatWrapper {
  const { general, tokenizer } = model.fileInfo.metadata;
  const isQwen35 = general?.architecture?.startsWith('qwen35');
  return library.resolveChatWrapper(model, {
    type: isQwen35 ? 'qwen' : isPlainChatMl(tokenizer?.chat_template ?? '') ? 'chatML' : 'auto',
    warningLogs: false,
    // Thinking aloud takes minutes on a CPU, and a grammar leaves no room for it.
    customWrapperSettings: { qwen: { thoughts: 'discourage', ...(isQwen35 && { variation: '3.5' }) } },
  });
}
