import type { ChatFormat } from './format.ts';
import { QWEN35 } from './qwen35.ts';
import { SMOLLM2 } from './smollm2.ts';
import { SMOLLM3 } from './smollm3.ts';

/** A file's name says nothing, and a tuned model may have another template than its base. */
export function chooseFormat(architecture: string, template: string): ChatFormat | undefined {
  if (!template.includes('<|im_start|>')) return undefined;
  if (architecture === 'smollm3') return SMOLLM3;
  if (architecture.startsWith('qwen35') && template.includes('<function=')) return QWEN35;
  return architecture === 'llama' && template.includes('SmolLM') ? SMOLLM2 : undefined;
}
