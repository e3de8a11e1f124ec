import { markup } from '../core/markup.ts';
import type { CaseResult } from './run-cases.ts';

/** XML has no way to write these, not even as references. */
const NOT_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

export function junitReport(suite: string, results: CaseResult[]): string {
  const failed = results.filter(({ passed }) => !passed).length;
  const cases = results.map(({ name, passed, failures, duration_ms }) => {
    const failure = !passed && markup`<failure message="${failures[0]}">${failures.join('\n')}</failure>`;
    return markup`    <testcase classname="${suite}" name="${name}" time="${duration_ms / 1000}">${failure}</testcase>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="${results.length}" failures="${failed}">
  <testsuite name="${suite}" tests="${results.length}" failures="${failed}">
${cases}  </testsuite>
</testsuites>
`.source.replace(NOT_XML, '\uFFFD');
}
