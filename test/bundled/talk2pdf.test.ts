import { expect, test } from 'vitest';
import { pdfOf } from '../support/pdf.ts';
import { sandbox } from '../support/sandbox.ts';

const PAGES = Array.from({ length: 40 }, (_, index) =>
  index === 26 ? 'The warranty lasts three years.' : `Chapter ${index} is about filler.`,
);
const LIGHT = ['-a', 'talk2pdf-agent', '--model', 'local/light'];

test('sends the model the passages that a search found, and the pages that it asks for', async () => {
  const box = sandbox({ 'manual.pdf': pdfOf(PAGES) });
  const model = await box.model([
    { calls: [['read_pdf_pages', { pages: [2, 99] }]] },
    'Three years (page 27).',
  ]);
  expect(
    (await box.muster(['-a', 'talk2pdf-agent', '-f', 'manual.pdf', 'How long are warranties?'])).code,
  ).toBe(0);
  expect(model.requests[0].last).toContain('[page 27] The warranty lasts three years.');
  expect(model.requests[0].last).not.toContain('filler');
  expect(model.requests[1].last).toBe(
    '[page 2] Chapter 1 is about filler.\n\n[page 99] No text. manual.pdf has 40 pages.',
  );
});

test('under local/light the passages are the answer, also for a file that the prompt names', async () => {
  const { stdout } = await sandbox({ 'my manual.pdf': pdfOf(PAGES) }).muster([
    ...LIGHT,
    'Warranty in "my manual.pdf"?',
  ]);
  expect(stdout).toContain('[page 27] The warranty');
});

test.each([
  ['has no text layer', pdfOf(['', '']), 0],
  ['cannot be read', '%PDF-1.4 and nothing more', 1],
  ['No PDF is given', 'plain text', 1],
])('says "%s"', async (message, content, code) => {
  const run = await sandbox({ 'x.pdf': content }).muster([...LIGHT, '-f', 'x.pdf', 'What is it?']);
  expect([run.code, run.stdout + run.stderr]).toEqual([code, expect.stringContaining(message)]);
});

test('an attached folder stands for the PDF files in it', async () => {
  const box = sandbox({
    'docs/a.pdf': pdfOf(['Filler.']),
    'docs/b.pdf': pdfOf(PAGES),
    'docs/c.txt': 'warranty',
  });
  const model = await box.model(['ok']);
  await box.muster(['-a', 'talk2pdf-agent', '-f', 'docs', 'How long is the warranty?']);
  expect(model.requests[0].last).toContain('b.pdf, page 27] The warranty');
});
