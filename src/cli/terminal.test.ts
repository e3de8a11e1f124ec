import { listing } from './columns.ts';
import { afterEach, expect, test, vi } from 'vitest';

afterEach(() => void vi.unstubAllGlobals());

test('a listing fits the terminal even when its first columns fill it', () => {
  const failed = [
    'mjm1x2a0-4kq8z1vd',
    'support-ticket-router',
    'failed (limit_reached)',
    '2026-01-05 09:30',
    '1,200',
    'Hello',
  ];
  const rows = [['ID', 'AGENT', 'STATUS', 'STARTED', 'TOKENS', 'INPUT'], failed, failed];
  vi.stubGlobal('process', { ...process, stdout: { isTTY: true, columns: 80 } });
  const [heading = '', cut = '', whole] = listing(rows, (row) => row === 2).split('\n');
  expect(Math.max(heading.length, cut.length)).toBeLessThanOrEqual(80);
  expect(cut).toContain('failed (limit_reached)');
  expect(whole?.split(/ {2,}/)).toEqual(failed);
});
