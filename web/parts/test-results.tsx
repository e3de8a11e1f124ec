import type { JSX } from 'preact';
import type { TestOutcome } from '../../src/server/api-types.ts';
import { messageOnThePage } from '../state/advice.ts';
import { StatusMark } from './marks.tsx';

const MARKS = { passed: 'done', failed: 'failed', not_run: 'stopped' } as const;

export function TestResults({ tests }: { tests: TestOutcome[] }): JSX.Element {
  const passed = tests.filter(({ status }) => status === 'passed').length;
  return (
    <>
      <p class="soft small" role="status">
        {tests.length === 0 ? 'No test was run.' : `${passed} of ${tests.length} passed`}
      </p>
      <ul class="stack close checks">
        {tests.map(({ name, input, status, problems }) => (
          <li>
            <StatusMark status={MARKS[status]} label={status.replace('_', ' ')} />
            <div>
              <p>{name}</p>
              {status !== 'passed' &&
                [...(input === name ? [] : [input]), ...problems.map(messageOnThePage)].map((line) => (
                  <p class="soft small">{line}</p>
                ))}
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}
