// What a remote agent sent back, as the result of a tool.
import { Role, TaskState, type Message, type Part, type Task } from '@a2a-js/sdk';
import { asText } from '../../core/json.ts';
import type { ToolResult } from '../../core/tool.ts';
import { failure } from '../calling/result.ts';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)\b/;

const ENDINGS: Partial<Record<TaskState, string>> = {
  [TaskState.TASK_STATE_FAILED]: 'Its task failed.',
  [TaskState.TASK_STATE_REJECTED]: 'It rejected the task.',
  [TaskState.TASK_STATE_CANCELED]: 'Its task was cancelled.',
  [TaskState.TASK_STATE_AUTH_REQUIRED]: 'It needs further credentials.',
};

function textOfPart({ content, filename, mediaType }: Part): string {
  if (content?.$case !== 'raw') return asText(content?.value ?? '');
  if (TEXT_TYPE.test(mediaType)) return content.value.toString();
  return `[Left out: the file ${filename || mediaType || 'with no name'}.]`;
}

/** Texts in a row are the pieces of one that was streamed. Any other part gets a line of its own. */
function textOf(parts: Part[] = []): string {
  const isText = (index: number): boolean => parts[index]?.content?.$case === 'text';
  return parts
    .map(
      (part, index) => (index === 0 || (isText(index) && isText(index - 1)) ? '' : '\n') + textOfPart(part),
    )
    .join('');
}

function answer(text: string): ToolResult {
  return text.trim() ? { text } : failure('Its answer was empty.');
}

export function resultOfMessage({ parts }: Message): ToolResult {
  return answer(textOf(parts));
}

export function resultOfTask({ status, artifacts, history }: Task): ToolResult {
  const state = status?.state ?? TaskState.TASK_STATE_UNSPECIFIED;
  const remark = textOf(status?.message?.parts);
  const made = artifacts.map(({ parts }) => textOf(parts)).join('\n\n');
  const lastWords = textOf(history.findLast(({ role }) => role === Role.ROLE_AGENT)?.parts);
  if (state === TaskState.TASK_STATE_COMPLETED) return answer(made || remark || lastWords);
  // A question back is an answer, as it is from a sub-agent here.
  if (state === TaskState.TASK_STATE_INPUT_REQUIRED)
    return answer([...new Set([made, remark])].filter(Boolean).join('\n\n') || lastWords);
  return failure(`${ENDINGS[state] ?? 'Its task is in an unknown state.'} ${remark}`.trim());
}
